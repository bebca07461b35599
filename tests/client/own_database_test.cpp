#include <unistd.h>

#include "base/os/identity.hpp"
#include "tests/support/sandbox.hpp"
#include "tests/support/service/fault_shim.hpp"

namespace wattbench::test {
namespace {

using OwnDatabase = Sandbox;

// `run --hosts` asks each host in this way where its run is to be stored.
TEST_F(OwnDatabase, IsOnALocalDiskWhenTheHomeFolderIsOnNfs) {
  write("clocks", std::string(sizeof(ClockFaults), '\0'));
  environment.insert(environment.end(), {"LD_PRELOAD=" FAULT_SHIM, "FAULT_SHIM_FOLDER=" + folder.string()});
  const std::string name = "wattbench-" + this_clock().host + ".db";
  EXPECT_EQ(json_of({"status", "--study", "latest"})["own_database"], path(name).string());

  write(".nfs", "");
  const std::filesystem::path local = "/var/tmp/wattbench-" + std::to_string(geteuid());
  EXPECT_EQ(json_of({"status", "--study", "new"})["own_database"], (local / name).string());
  EXPECT_EQ(std::filesystem::status(local).permissions(), std::filesystem::perms::owner_all);
  // This fails, as it should, if the user has real runs there.
  rmdir(local.c_str());
}

}  // namespace
}  // namespace wattbench::test
