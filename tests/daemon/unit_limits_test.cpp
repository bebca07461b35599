// The service and the peer run under the socket and system-call limits of their own systemd units.
#include <fmt/core.h>
#include <sys/syscall.h>

#include <cerrno>

#include "base/text/text.hpp"
#include "tests/support/lab.hpp"

namespace wattbench::test {
namespace {

using UnitLimits = Sandbox;
using UnitLimitsPaced = Sandbox;

std::string unit_file(const std::string& name) { return PROJECT_FOLDER "/systemd/" + name + ".service"; }

TEST_F(UnitLimits, TheStandInForSystemdEnforcesBothKindsOfLimit) {
  const auto under = [&](const std::string& unit, const std::string& command) {
    return launch("env", {UNDER_UNIT, unit, "sh", "-c", command})->wait();
  };
  // Changing the priority is in @resources, which only the peer's unit takes away.
  EXPECT_EQ(under(unit_file("wattbenchd"), "nice true").err, "");
  EXPECT_THAT(under(unit_file("wattbench-peer"), "nice true").err, HasSubstr("not permitted"));
  const std::string without_netlink = write(
      "strict.service",
      "RestrictAddressFamilies=AF_UNIX\nSystemCallFilter=@system-service\nSystemCallErrorNumber=EPERM\n");
  EXPECT_THAT(under(without_netlink, "ip link").err, HasSubstr("Address family not supported"));
}

TEST_F(UnitLimits, TheServiceMayAskForHardwareCounters) {
  // With no attributes to read, the call fails with EFAULT or EACCES if it reaches the kernel.
  const std::string script = fmt::format(
      "import ctypes; ctypes.CDLL(None, use_errno=True).syscall({}, None, 0, 0, -1, 0); "
      "print(ctypes.get_errno())",
      SYS_perf_event_open);
  const auto error_under = [&](const std::string& unit) {
    return launch("env", {UNDER_UNIT, unit_file(unit), "/usr/bin/python3", "-c", script})->wait().out;
  };
  EXPECT_EQ(error_under("wattbenchd"), launch("/usr/bin/python3", {"-c", script})->wait().out);
  EXPECT_EQ(error_under("wattbench-peer"), fmt::format("{}\n", EPERM));
}

TEST_F(UnitLimitsPaced, TheServiceRunsACampaignWithAPeer) {
  if (const auto obstacle = Lab::obstacle(*this)) {
    GTEST_SKIP() << "this machine cannot make namespaces: " << *obstacle;
  }
  Lab lab(*this);
  lab.add_machine("rig");
  lab.add_machine("spare");
  const auto meter = start_meter("period = '100ms'\n");
  const auto under = [](const std::string& unit) {
    return shell_word(UNDER_UNIT) + " " + shell_word(unit_file(unit));
  };
  lab.start_on("spare", under("wattbench-peer") + " wattbench peer --for 5min", "Serving");
  write("rig/service.toml",
        fmt::format("database = 'service.db'\nsources = ['{}']\nchannel = 'P1'\nlag = '30ms'\n"
                    "[peers]\nspare = '{}'\n",
                    source(), lab.address("spare")));
  lab.start_on("rig", under("wattbenchd") + " wattbenchd --config service.toml", "Ready");

  environment.push_back("WATTBENCH_SOCKET=" + path("rig/socket").string());
  const Json results = json_of(
      {"run", "--loads", "net@20Mbit/s", "--blocks", "1", "--phase", "1s", "--no-awake", "--no-repeat"});
  EXPECT_EQ(results["status"], "done");
  EXPECT_NEAR(row_of(results["profile"], "net@20Mbit/s")["rate"], 20e6, 5e6);
  database = "rig/service.db";
  EXPECT_GT(number("SELECT count(*) FROM activity WHERE counter = 'cpu.busy_threads' AND phase_id NOT NULL"),
            0);
}

}  // namespace
}  // namespace wattbench::test
