#include <fmt/core.h>

#include "tests/support/meters/fake_sysfs.hpp"
#include "tests/support/service_rig.hpp"
#include "tests/support/warnings.hpp"

namespace wattbench::test {
namespace {

/// A meter shared by two machines: P2 follows this test's processes, and P1 one that sleeps.
class CalibrateAlone : public FakeSysfs {
 protected:
  std::unique_ptr<Program> neighbour = launch("sleep", {"600"});
  std::unique_ptr<Program> meter =
      start_meter(fmt::format("period = '200ms'\nlag = '120ms'\n[channel.P1]\nwatch = "
                              "{}\n[channel.P2]\nwatch = {}\nmemory_w_per_gb_s = 40",
                              neighbour->pid(), getpid()));
};

TEST_F(CalibrateAlone, FindsTheChannelAndItsTimingForLaterCampaignsUntilTheClampIsMoved) {
  const Json found = json_of({"calibrate", "--source", source(), "--for", "10s"});
  SCOPED_TRACE(found.dump(1));
  EXPECT_EQ(found["channel"], "P2");
  EXPECT_NEAR(found["meter"]["period_s"], 0.2, 0.02);
  EXPECT_NEAR(found["meter"]["window_s"], 0.2, 0.07);
  EXPECT_NEAR(found["meter"]["lag_s"], 0.12, 0.05);
  EXPECT_LT(found["meter"]["noise_w"], 5);
  EXPECT_EQ(found["calibration"][0]["responds"], false);

  set("hwmon/hwmon0", {{"name", "coretemp"}, {"temp1_input", "61000"}});
  write("sys/devices/system/cpu/cpu0/cpufreq/scaling_cur_freq", "2400000\n");
  const Outcome campaign = run({"run", "--source", source(), "--loads", "cpu@20%", "--no-awake", "--phase",
                                "1s", "--blocks", "1", "--json"});
  EXPECT_THAT(campaign.err, Not(HasSubstr("Calibrating")));
  EXPECT_EQ(campaign.json()["channel"], "P2");
  EXPECT_EQ(campaign.json()["meter"]["window_s"], found["meter"]["window_s"]);
  EXPECT_EQ(rows("SELECT metric, max(value) FROM phase_surroundings WHERE metric != 'other_cpu' GROUP BY 1"),
            Json::parse(R"([["clock", 2.4e9], ["mains", 240], ["temperature", 61]])"));

  meter.reset();
  meter = start_meter(
      fmt::format("period = '200ms'\nwatch = {}\n[channel.P1]\n[channel.P2]\ncpu_w = 0", getpid()));
  expect_refusal({"run", "--source", source(), "--channel", "P2", "--loads", "cpu"},
                 {"P2 does not respond", "give --channel P1"});
}

TEST_F(CalibrateAlone, AWrongChannelStopsACampaignBeforeItsFirstPhase) {
  expect_refusal({"run", "--source", source(), "--channel", "P1", "--loads", "cpu"},
                 {"P1 does not respond", "give --channel P2"});
  EXPECT_EQ(number("SELECT count(*) FROM phases"), 0);
}

TEST_F(CalibrateAlone, ARunCalibratesByItselfStopsOnceDecidedAndCanBeLengthened) {
  const Json results = json_of({"run", "--source", source(), "--loads", "cpu@20%,memory@500MB/s",
                                "--no-awake", "--phase", "0.8s", "--margin", "25W"});
  EXPECT_EQ(results["channel"], "P2");
  EXPECT_EQ(results["meter"]["timing_from"], "fitted");
  EXPECT_EQ(results["superposition"][0]["verdict"], "additive");
  EXPECT_GE(results["blocks"], 3);
  EXPECT_LT(results["blocks"], 15);

  expect_refusal({"resume"}, {"no inconclusive verdict", "--blocks"});
  const Json longer = json_of({"resume", "--blocks", "1"});
  EXPECT_EQ(longer["blocks"], results["blocks"].get<int>() + 1);
  EXPECT_EQ(longer["alpha"], 0.01);
  EXPECT_THAT(warning_codes(longer),
              testing::AllOf(testing::Contains("blocks_added"), Not(testing::Contains("block_repeated"))));
}

using CalibratePaced = CalibrateAlone;

TEST_F(CalibratePaced, ResumeAddsBlocksToAnInconclusiveCampaignOfANamedPlan) {
  const Json results =
      json_of({"run", "equal-work", "--source", source(), "--channel", "P2", "--lag", "120ms", "--loads",
               "memory,net.loopback", "--no-awake", "--no-repeat", "--phase", "0.5s", "--blocks", "1"});
  EXPECT_EQ(results["profile"].size(), 10);
  EXPECT_EQ(rows("SELECT json_extract(plan, '$.plan') FROM campaigns")[0][0], "equal-work-1");
  const auto resumed = start({"resume", "--json"});
  EXPECT_TRUE(resumed->has_said("block 2 of 6"));
  EXPECT_EQ(resumed->interrupt().json()["status"], "stopped");
}

TEST_F(CalibrateAlone, APhaseThatAnotherProgramDisturbsRunsAgain) {
  const auto campaign = start({"run", "--source", source(), "--channel", "P2", "--lag", "120ms", "--loads",
                               "cpu@5%", "--no-awake", "--phase", "2s", "--blocks", "2"});
  ASSERT_TRUE(await_rows("phases WHERE status = 'running'"));
  // It outlasts the campaign's wait for rest, and so covers a whole phase.
  auto intruder = launch("sha1sum", {"/dev/zero"});
  ASSERT_TRUE(await_rows("phases WHERE status = 'disturbed'"));
  intruder.reset();
  EXPECT_EQ(campaign->wait().status, 0);
  EXPECT_GE(number("SELECT count(*) FROM phases JOIN phase_surroundings USING (phase_id) WHERE status = "
                   "'disturbed' AND metric = 'other_cpu' AND value > 0.25"),
            1);
  EXPECT_EQ(number("SELECT count(*) FROM phases WHERE status = 'done'"), 4);
}

class Reference : public ServiceTest {
 protected:
  Json measure(int printed, const std::string& true_w, const Words& more = {}) {
    watts = printed;
    EXPECT_TRUE(await_frames(2));
    Words line{"calibrate", "--reference", true_w, "--for", "400ms"};
    line.insert(line.end(), more.begin(), more.end());
    return json_of(line)["meter"];
  }

  void SetUp() override {
    start_service();
    meter = send_every(port, 50ms,
                       [this](int count) { return fmt::format("MSG:{},P1:{}", count, watts.load()); });
  }

  void TearDown() override {
    meter = {};
    ServiceTest::TearDown();
  }

  std::atomic<int> watts = 0;
};

TEST_F(Reference, SetsTheGainAndWithMorePointsTheOffsetAndCurvature) {
  const Json gain = measure(50, "60W");
  EXPECT_EQ(gain["gain"], 1.2);
  EXPECT_EQ(gain["scale_verified"], true);
  // The truth is -2 + x + 0.004 x^2.
  EXPECT_EQ(measure(2, "0W", {"--forget"})["scale_verified"], false);
  EXPECT_EQ(measure(25, "25.5W")["curvature_per_w"], 0);
  measure(100, "138W");
  EXPECT_NEAR(measure(50, "58W")["curvature_per_w"], 0.004, 1e-4);

  watts = 75;
  const Json results =
      json_of({"run", "--loads", "cpu@2%", "--no-awake", "--no-repeat", "--phase", "300ms", "--blocks", "1"});
  EXPECT_EQ(results["meter"]["scale_verified"], true);
  EXPECT_NEAR(row_of(results["profile"], "idle")["watts"], 95.5, 0.05);
  EXPECT_NEAR(number("SELECT avg(value) FROM readings WHERE channel = 'P1' AND phase_id IS NOT NULL"), 95.5,
              0.05);
  expect_refusal({"calibrate", "--reference", "200W", "--for", "400ms"},
                 {"cannot both be right", "--forget"});
  EXPECT_EQ(json_of({"results"}), results);
}

TEST_F(Reference, OneTakenLaterLeavesAResumedCampaignOnItsOwnScale) {
  watts = 50;
  json_of({"run", "--loads", "cpu@2%", "--no-awake", "--no-repeat", "--phase", "300ms", "--blocks", "1"});
  ASSERT_EQ(measure(50, "60W")["gain"], 1.2);
  const Json results = json_of({"resume", "1", "--blocks", "1"});
  EXPECT_EQ(results["blocks"], 2);
  EXPECT_EQ(row_of(results["profile"], "idle")["watts"], 50);
  EXPECT_EQ(results["meter"]["scale_verified"], false);
}

TEST_F(Reference, BadRequestsAreRefused) {
  expect_refusal({"calibrate", "--reference", "60"}, {"as in 2W"});
  expect_refusal({"calibrate", "--reference", "60W", "--for", "400ms"}, {"stays at zero"});
  expect_refusal({"calibrate", "--load", "disk"}, {"cpu, gpu"});
  expect_refusal({"calibrate", "--for", "100ms"}, {"calibrate for at least"});
  expect_refusal({"run", "--loads", "cpu,memory", "--budget", "15s"},
                 {"too short to decide anything", "2 blocks of 5 conditions need"});
}

}  // namespace
}  // namespace wattbench::test
