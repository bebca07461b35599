#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "base/os/file_descriptor.hpp"

namespace wattbench {

/// Prepares a descriptor to be held for long. A large machine has enough counters to use up the numbers that
/// `select` can wait on, so past a few hundred they move above those. The result is closed if the limit on
/// open files has no room there.
FileDescriptor hold_descriptor(FileDescriptor descriptor);

/// A file of /proc or /sys that is read again and again. It stays open, because opening costs more than
/// reading.
class KernelFile {
 public:
  KernelFile() = default;
  explicit KernelFile(std::filesystem::path path) : path_(std::move(path)) {}

  /// Returns the present contents, which are empty if the file cannot be read. They last until the next call.
  std::string_view text();
  std::optional<double> number();

 private:
  std::filesystem::path path_;
  FileDescriptor descriptor_;
  std::string buffer_;
};

/// Removes the first whole number from `text`, with the spaces before it, and returns it.
std::optional<double> take_count(std::string_view& text);

}  // namespace wattbench
