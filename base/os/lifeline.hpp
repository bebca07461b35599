#pragma once

#include <fcntl.h>

#include <array>
#include <csignal>

#include "base/os/file_descriptor.hpp"
#include "base/text/error.hpp"
#include "base/text/text.hpp"

namespace wattbench {

/// Has the kernel kill a process group when this process ends, however it does. A parent-death signal reaches
/// only our own children, and not a tool's workers or a shell's commands.
///
/// It is a pipe of which we hold both ends. Closing one signals the owner of the other.
class Lifeline {
 public:
  Lifeline() {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) {
      throw Failure("cannot make a pipe: {}", errno_text());
    }
    ends_ = {FileDescriptor(ends[0]), FileDescriptor(ends[1])};
  }

  /// Safe between fork and exec.
  void tie_to(int group) const {
    for (const FileDescriptor& end : ends_) {
      fcntl(end.get(), F_SETOWN, -group);
      fcntl(end.get(), F_SETSIG, SIGKILL);
      fcntl(end.get(), F_SETFL, O_ASYNC);
    }
  }

 private:
  std::array<FileDescriptor, 2> ends_;
};

}  // namespace wattbench
