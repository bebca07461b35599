#pragma once

#include <cstdint>
#include <filesystem>

#include "base/os/file_descriptor.hpp"

namespace wattbench {

/// The drives' counters must show at least this share of the bytes that a disk load transferred.
constexpr double least_share_on_drives = 0.9;

/// A file with no name on a real drive. The kernel frees it when the last process holding it ends, so not
/// even SIGKILL or a power cut leaves it behind.
class ScratchFile {
 public:
  /// Refuses a folder that is short of space, or whose direct reads do not reach a drive of this machine.
  explicit ScratchFile(const std::filesystem::path& folder);

  /// At least four times what the drive can cache.
  [[nodiscard]] std::uint64_t size_bytes() const { return size_bytes_; }

  /// Whether the drives' own counters show this file's traffic. They do unless they are hidden or turned off.
  [[nodiscard]] bool is_counted_by_drives() const { return is_counted_by_drives_; }

  /// The file, filled on first use with data that a drive cannot compress.
  const FileDescriptor& laid_out();

  /// Returns where a load that will transfer that many bytes should start. Each load starts where the last
  /// one ended, because a slow load would otherwise read the same cached part in every phase.
  std::uint64_t next_offset(double expected_bytes);

 private:
  void check_space() const;
  void fill(std::uint64_t bytes) const;
  /// Reads the start of the file as a load would, and sizes the file for the drives that answer.
  void probe();

  std::filesystem::path folder_;
  FileDescriptor file_;
  std::uint64_t size_bytes_;
  std::uint64_t next_offset_ = 0;
  bool is_counted_by_drives_ = false;
  bool is_laid_out_ = false;
};

}  // namespace wattbench
