// Preloaded into the service to simulate what a test cannot do to its own machine. It moves the clocks, and
// at each sync it notes the time in "syncs" and copies the file to "drive/", which thus holds what a power
// cut would leave. A folder that has a file named ".nfs" appears to be on NFS.
#include "tests/support/service/fault_shim.hpp"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>

namespace {

using Path = std::array<char, 512>;

const wattbench::test::ClockFaults* faults = nullptr;

int open_in_folder(const char* prefix, const char* name, int flags) {
  Path path{};
  std::snprintf(path.data(), path.size(), "%s/%s%s", secure_getenv("FAULT_SHIM_FOLDER"), prefix, name);
  return open(path.data(), flags | O_CLOEXEC, 0600);
}

[[gnu::constructor]] void map_faults() {
  const int file = open_in_folder("", "clocks", O_RDONLY);
  faults = static_cast<const wattbench::test::ClockFaults*>(
      mmap(nullptr, sizeof *faults, PROT_READ, MAP_SHARED, file, 0));
  close(file);
}

int sync_to_drive(int file) {
  timespec now{};
  clock_gettime(CLOCK_REALTIME, &now);
  const int log = open_in_folder("", "syncs", O_WRONLY | O_CREAT | O_APPEND);
  dprintf(log, "%lld.%09ld\n", static_cast<long long>(now.tv_sec), now.tv_nsec);
  close(log);

  Path link{};
  Path target{};
  std::snprintf(link.data(), link.size(), "/proc/self/fd/%d", file);
  if (readlink(link.data(), target.data(), target.size() - 1) > 0 &&
      std::strstr(target.data(), ".db") != nullptr) {
    // This reads through the same descriptor, because closing another would drop the process's file locks.
    const int copy = open_in_folder("drive", std::strrchr(target.data(), '/'), O_WRONLY | O_CREAT);
    off_t copied = 0;
    while (sendfile(copy, file, &copied, 1U << 30U) > 0) {
    }
    [[maybe_unused]] const int result = ftruncate(copy, copied);
    close(copy);
  }
  return 0;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved names
extern "C" {

int clock_gettime(clockid_t clock, timespec* time) noexcept {
  const auto result = static_cast<int>(syscall(SYS_clock_gettime, clock, time));
  if (faults != nullptr && (clock == CLOCK_REALTIME || clock == CLOCK_BOOTTIME)) {
    time->tv_sec += faults->suspended_s + (clock == CLOCK_REALTIME ? faults->stepped_s.load() : 0);
  }
  return result;
}

int statfs(const char* folder, struct statfs* volume) noexcept {
  const auto result = static_cast<int>(syscall(SYS_statfs, folder, volume));
  Path marker{};
  std::snprintf(marker.data(), marker.size(), "%s/.nfs", folder);
  if (result == 0 && access(marker.data(), F_OK) == 0) {
    volume->f_type = NFS_SUPER_MAGIC;
  }
  return result;
}

int fsync(int file) { return sync_to_drive(file); }
int fdatasync(int file) { return sync_to_drive(file); }
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
