#pragma once

#include <cstdint>
#include <filesystem>

#include "core/file_descriptor.hpp"

namespace wattbench {

/// A file with no name on a real drive. The kernel frees it when the last process holding it ends, so not
/// even SIGKILL or a power cut leaves it behind.
class ScratchFile {
 public:
  static constexpr std::uint64_t size_bytes = 256ULL << 20U;

  /// Refuses a folder that is in memory, is short of space or has no direct I/O.
  explicit ScratchFile(const std::filesystem::path& folder);

  /// The file, filled on first use with data that a drive cannot compress.
  const FileDescriptor& laid_out();

 private:
  std::filesystem::path folder_;
  FileDescriptor file_;
  bool is_laid_out_ = false;
};

}  // namespace wattbench
