#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <string>
#include <thread>

#include "base/os/file_descriptor.hpp"

namespace wattbench {

/// A named pipe for one use. The program that reads it is held until it is released.
///
/// Both ends are kept open, so that opening the pipe never blocks, whether for reading or for writing.
class MarkFile {
 public:
  /// Replaces whatever has that path. `on_use` is called once, from another thread.
  MarkFile(const std::filesystem::path& path, std::function<void()> on_use);

  /// Whether a program has opened, touched or deleted the pipe.
  [[nodiscard]] bool is_used() const;
  void release(const std::string& text);
  /// Whether the program took the text that released it, and wrote nothing itself.
  [[nodiscard]] bool was_read() const;

 private:
  [[nodiscard]] std::size_t unread_bytes() const;

  FileDescriptor reader_;
  FileDescriptor writer_;
  /// An inotify queue, whose events are never taken out.
  FileDescriptor uses_;
  std::size_t released_bytes_ = 0;
  std::jthread listener_;
};

}  // namespace wattbench
