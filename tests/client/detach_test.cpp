#include <csignal>

#include "store/readings/recordings.hpp"
#include "tests/support/sandbox.hpp"

namespace wattbench::test {
namespace {

/// `--detach` on a machine with no service.
using BackgroundPaced = Sandbox;

TEST_F(BackgroundPaced, OneKilledWhileGettingReadyCanBeResumed) {
  const Words line{"run",        "--detach",    "--source", source(), "--channel", "P1", "--lag",  "30ms",
                   "--no-awake", "--no-repeat", "--phase",  "500ms",  "--blocks",  "1",  "--loads"};
  const auto with_load = [&](const char* load) {
    Words whole = line;
    whole.emplace_back(load);
    return whole;
  };
  // So slow that the campaign is still listening to it when it is killed.
  auto meter = start_meter("period = '1h'");
  expect_refusal(with_load("cpu@2GB/s"), {"percentage"});
  EXPECT_EQ(json_of(with_load("cpu@2%"))["campaign"], 1);
  EXPECT_EQ(json_of({"status"})["running"]["campaign"], 1);
  Database file(path(database), Database::Access::read_only);
  const int pid = pid_behind(file, 1).value();
  kill(pid, SIGKILL);
  ASSERT_TRUE(eventually([pid] { return !is_running(pid); }));
  EXPECT_EQ(json_of({"status"})["latest"]["status"], "interrupted");

  meter->interrupt();
  meter = start_meter("period = '100ms'");
  json_of({"resume", "--detach"});
  const Outcome followed = run({"status", "--follow"});
  EXPECT_THAT(followed.err, HasSubstr("block 1 of 1"));
  EXPECT_THAT(followed.out, HasSubstr("Last: campaign 1 (SIMULATED), done"));
}

TEST_F(BackgroundPaced, AHangUpStopsTheCampaignCleanly) {
  const auto meter = start_meter("period = '100ms'");
  json_of({"run", "--detach", "--source", source(), "--channel", "P1", "--lag", "30ms", "--loads", "cpu@2%"});
  Database file(path(database), Database::Access::read_only);
  const int pid = pid_behind(file, 1).value();
  kill(pid, SIGHUP);
  ASSERT_TRUE(eventually([pid] { return !is_running(pid); }));
  EXPECT_EQ(json_of({"status"})["latest"]["status"], "stopped");
}

}  // namespace
}  // namespace wattbench::test
