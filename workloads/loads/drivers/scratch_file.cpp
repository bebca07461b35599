#include "workloads/loads/drivers/scratch_file.hpp"

#include <fcntl.h>
#include <linux/fiemap.h>
#include <linux/fs.h>
#include <linux/magic.h>
#include <sys/ioctl.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <functional>
#include <memory>
#include <random>
#include <utility>

#include "base/os/child_process.hpp"
#include "base/os/process_stat.hpp"
#include "base/text/error.hpp"
#include "base/text/quantity.hpp"
#include "machine/counters/traffic.hpp"

namespace wattbench {
namespace {

constexpr const char* remedy = "name a folder on the drive to test with --disk FOLDER, or under [disks]";

constexpr std::uint64_t chunk_bytes = 1ULL << 20U;
constexpr std::uint64_t least_scratch_bytes = 256 * chunk_bytes;
/// This spans eight members of a striped array with the usual chunk size.
constexpr std::uint64_t probe_bytes = 4 * chunk_bytes;

/// Direct I/O needs an aligned buffer.
struct alignas(4096) Chunk {
  std::array<std::uint64_t, chunk_bytes / sizeof(std::uint64_t)> words;
};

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
}

/// Only a file system on a block device can say where a file's blocks lie. An overlay passes the question on.
bool lies_on_block_device(const FileDescriptor& file) {
  // With no room for a list, the kernel only counts the extents.
  fiemap extents{};
  extents.fm_length = FIEMAP_MAX_OFFSET;
  return ioctl(file.get(), FS_IOC_FIEMAP, &extents) == 0 && extents.fm_mapped_extents > 0;
}

}  // namespace

ScratchFile::ScratchFile(const std::filesystem::path& folder)
    : folder_(folder), size_bytes_(least_scratch_bytes) {
  check_folder(folder);
  check_space();
  std::string name = folder / ".wattbench-scratch-XXXXXX";
  file_ = FileDescriptor(mkostemp(name.data(), O_CLOEXEC));
  if (!file_.is_open() || unlink(name.c_str()) != 0) {
    throw InputError("cannot write in {}: {}; {}", folder.string(), errno_text(), remedy);
  }
  probe();
  check_space();
}

void ScratchFile::check_space() const {
  // The database and the system must still have room.
  const auto needed_bytes = static_cast<double>(size_bytes_ + least_scratch_bytes);
  if (const auto free_bytes = static_cast<double>(std::filesystem::space(folder_).available);
      free_bytes < needed_bytes) {
    throw InputError("{} has too little space: {} free, {} needed; free some, or {}", folder_.string(),
                     format_bytes(free_bytes), format_bytes(needed_bytes), remedy);
  }
}

void ScratchFile::fill(std::uint64_t bytes) const {
  const auto chunk = std::make_unique<Chunk>();
  std::mt19937_64 random;
  bool written = true;
  for (std::uint64_t offset = 0; written && offset < bytes; offset += chunk_bytes) {
    std::ranges::generate(chunk->words, std::ref(random));
    errno = ENOSPC;  // A short write sets none.
    written = std::cmp_equal(pwrite(file_.get(), chunk.get(), chunk_bytes, static_cast<off_t>(offset)),
                             chunk_bytes);
  }
  if (!written || fsync(file_.get()) != 0) {
    throw Failure("cannot lay out a scratch file in {}: {}", folder_.string(), errno_text());
  }
}

void ScratchFile::probe() {
  fill(probe_bytes);
  const FileDescriptor direct(open(path_of(file_).c_str(), O_RDWR | O_DIRECT | O_CLOEXEC));
  const auto chunk = std::make_unique<Chunk>();
  const auto read_all = [&] {
    for (std::uint64_t offset = 0; offset < probe_bytes; offset += chunk_bytes) {
      if (pread(direct.get(), chunk.get(), chunk_bytes, static_cast<off_t>(offset)) <= 0) {
        throw InputError("{} does not allow direct I/O, so only the page cache would be tested; {}",
                         folder_.string(), remedy);
      }
    }
  };
  // The first pass fills any cache that ignores direct I/O.
  read_all();
  const DriveTraffic traffic;
  const double own_bytes_before = io_bytes(getpid(), IoCount::storage);
  read_all();
  constexpr double least_bytes = least_share_on_drives * probe_bytes;
  const double counted_bytes = traffic.read_bytes();
  is_counted_by_drives_ = counted_bytes >= least_bytes;
  if (!is_counted_by_drives_) {
    // The count for this process stands in for hidden counters. It is zero on a kernel that keeps none.
    const bool is_cached =
        own_bytes_before > 0 && io_bytes(getpid(), IoCount::storage) - own_bytes_before < least_bytes;
    if (traffic.counts_every_drive() || is_cached || !lies_on_block_device(file_)) {
      throw InputError(
          "reads in {} do not reach a drive: this machine's drives counted {} of {}. The folder is in "
          "memory, "
          "on the network or on a sandbox's own file system, or its file system caches direct I/O; {}",
          folder_.string(), format_bytes(counted_bytes), format_bytes(probe_bytes), remedy);
    }
  }
  // A load may start halfway, and the half that it then covers must itself be twice the size of a drive's
  // cache.
  size_bytes_ = std::max(4 * traffic.cache_bytes(), least_scratch_bytes);
}

const FileDescriptor& ScratchFile::laid_out() {
  if (!is_laid_out_) {
    // Other loads may have laid out theirs since.
    check_space();
    fill(size_bytes_);
    is_laid_out_ = true;
  }
  return file_;
}

std::uint64_t ScratchFile::next_offset(double expected_bytes) {
  const std::uint64_t chunks = static_cast<std::uint64_t>(expected_bytes) / chunk_bytes + 1;
  return std::exchange(next_offset_, (next_offset_ + chunks * chunk_bytes) % (size_bytes_ / 2));
}

}  // namespace wattbench
