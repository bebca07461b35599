#include "workloads/scratch_file.hpp"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/vfs.h>

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <random>
#include <vector>

#include "core/error.hpp"
#include "core/quantity.hpp"
#include "workloads/child_process.hpp"

namespace wattbench {
namespace {

constexpr const char* remedy = "name a folder on the drive to test with --disk FOLDER, or under [disks]";

void check_folder(const std::filesystem::path& folder) {
  struct statfs volume{};
  if (statfs(folder.c_str(), &volume) != 0) {
    throw InputError("cannot use {}: {}; {}", folder.string(), errno_text(), remedy);
  }
  if (!std::filesystem::is_directory(folder)) {
    throw InputError("{} is not a folder, and a raw device is never used; {}", folder.string(), remedy);
  }
  const auto type = static_cast<std::uint32_t>(volume.f_type);
  if (type == TMPFS_MAGIC || type == RAMFS_MAGIC) {
    throw InputError("{} is on tmpfs, which is memory and not a disk; {}", folder.string(), remedy);
  }
  // Twice the file, so that the database and the system still have room.
  constexpr double needed_bytes = 2.0 * ScratchFile::size_bytes;
  if (const auto free_bytes = static_cast<double>(std::filesystem::space(folder).available);
      free_bytes < needed_bytes) {
    throw InputError("{} has too little space: {} free, {} needed; free some, or {}", folder.string(),
                     format_bytes(free_bytes), format_bytes(needed_bytes), remedy);
  }
}

}  // namespace

ScratchFile::ScratchFile(const std::filesystem::path& folder) : folder_(folder) {
  check_folder(folder);
  std::string name = folder / ".wattbench-scratch-XXXXXX";
  file_ = FileDescriptor(mkostemp(name.data(), O_CLOEXEC));
  if (!file_.is_open() || unlink(name.c_str()) != 0) {
    throw InputError("cannot write in {}: {}; {}", folder.string(), errno_text(), remedy);
  }
  if (!FileDescriptor(open(path_of(file_).c_str(), O_RDWR | O_DIRECT | O_CLOEXEC)).is_open()) {
    throw InputError("{} does not allow direct I/O, so only the page cache would be tested; {}",
                     folder.string(), remedy);
  }
}

const FileDescriptor& ScratchFile::laid_out() {
  if (is_laid_out_) {
    return file_;
  }
  // Other loads may have laid out theirs since.
  check_folder(folder_);
  constexpr std::size_t chunk_bytes = 1U << 20U;
  std::vector<std::uint64_t> chunk(chunk_bytes / sizeof(std::uint64_t));
  std::mt19937_64 random;
  bool written = true;
  for (off_t offset = 0; written && offset < static_cast<off_t>(size_bytes); offset += chunk_bytes) {
    std::ranges::generate(chunk, std::ref(random));
    errno = ENOSPC;  // A short write sets none.
    written = pwrite(file_.get(), chunk.data(), chunk_bytes, offset) == chunk_bytes;
  }
  if (!written || fsync(file_.get()) != 0) {
    throw Failure("cannot lay out a scratch file in {}: {}", folder_.string(), errno_text());
  }
  is_laid_out_ = true;
  return file_;
}

}  // namespace wattbench
