#include "client/own_database.hpp"

#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdint>

#include "base/os/identity.hpp"
#include "base/text/error.hpp"
#include "engine/session/conclusion.hpp"

namespace wattbench {
namespace {

/// SQLite's write-ahead log needs shared memory and locks that network file systems get wrong. Each commit
/// would also add network traffic to what is being measured.
bool is_network_folder(const std::filesystem::path& folder) {
  constexpr std::array<std::uint32_t, 13> network_types{
      0x6969,      // NFS
      0x517B,      // SMB
      0xFF534D42,  // CIFS
      0xFE534D42,  // SMB2
      0x00C36400,  // Ceph
      0x5346414F,  // OpenAFS
      0x6B414653,  // kAFS
      0x0BD00BD0,  // Lustre
      0x47504653,  // GPFS
      0x19830326,  // BeeGFS
      0xAAD7AAEA,  // PanFS
      0x01021997,  // 9P
      0x65735546,  // FUSE, as for sshfs and GlusterFS
  };
  struct statfs volume{};
  return statfs(folder.c_str(), &volume) == 0 &&
         std::ranges::count(network_types, static_cast<std::uint32_t>(volume.f_type)) > 0;
}

/// Anyone may make a folder in /var/tmp, so an existing one is used only if it is this user's alone.
bool make_private_folder(const std::filesystem::path& folder) {
  mkdir(folder.c_str(), S_IRWXU);
  struct stat found{};
  return lstat(folder.c_str(), &found) == 0 && S_ISDIR(found.st_mode) && found.st_uid == geteuid() &&
         (found.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

}  // namespace

std::unique_ptr<Database> open_own_database(const std::filesystem::path& file) {
  auto database = std::make_unique<Database>(file, Database::Access::read_only);
  recover(*database);
  return database;
}

std::vector<std::filesystem::path> own_databases() {
  // Hosts often share a home folder, and must not share a database.
  const std::string name = "wattbench-" + this_clock().host + ".db";
  const std::filesystem::path home = std::filesystem::current_path();
  if (!is_network_folder(home)) {
    return {home / name};
  }
  // Unlike /tmp, /var/tmp outlasts a reboot, after which a run can be resumed.
  for (const std::filesystem::path parent : {"/var/tmp", "/tmp"}) {
    const std::filesystem::path folder = parent / fmt::format("wattbench-{}", geteuid());
    if (!is_network_folder(parent) && make_private_folder(folder)) {
      return {folder / name, home / name};
    }
  }
  throw Failure(
      "{} is on a network file system, where a database is not safe, and no local folder can be made in "
      "/var/tmp or /tmp",
      home.string());
}

}  // namespace wattbench
