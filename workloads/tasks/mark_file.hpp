#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <string>
#include <thread>

#include "base/os/file_descriptor.hpp"
#include "base/text/time.hpp"

namespace wattbench {

// A measured program marks its region by reading the two files that these variables name. Each read returns
// once the meter has a clear view of the edge.

constexpr const char* region_start_variable = "WATTBENCH_START";
constexpr const char* region_stop_variable = "WATTBENCH_STOP";

/// Returns how long the region must last for the meter to resolve it, which is zero if nothing measures it.
Nanoseconds begin_region();
void end_region();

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
