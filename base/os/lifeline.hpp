#pragma once

#include <fcntl.h>

#include <array>
#include <csignal>

#include "base/os/file_descriptor.hpp"
#include "base/text/error.hpp"
#include "base/text/text.hpp"

namespace wattbench {

/// Makes the kernel kill a process group when this process ends, even by a crash. A parent-death signal would
/// reach only this process's own children, and not a tool's workers or a shell's commands.
///
/// This process holds both ends of a pipe. When one end closes, the kernel signals the owner of the other.
class Lifeline {
 public:
  Lifeline() {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) {
      throw Failure("cannot make a pipe: {}", errno_text());
    }
    ends_ = {FileDescriptor(ends[0]), FileDescriptor(ends[1])};
  }

  /// This function is safe to call between fork and exec.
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
