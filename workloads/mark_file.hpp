#pragma once

#include <atomic>
#include <filesystem>
#include <functional>
#include <string>
#include <thread>

#include "core/file_descriptor.hpp"

namespace wattbench {

/// A named pipe for one use. The program that reads it is held until it is released.
class MarkFile {
 public:
  /// Replaces whatever has that path. `on_opened` is called from another thread.
  MarkFile(std::filesystem::path path, std::function<void()> on_opened);
  ~MarkFile();

  /// False if the program did not stay to read it.
  bool release(const std::string& text);

 private:
  std::filesystem::path path_;
  FileDescriptor pipe_;
  std::atomic<bool> is_opened_ = false;
  std::jthread listener_;
};

}  // namespace wattbench
