#include <fmt/core.h>

#include <csignal>

#include "base/os/child_process.hpp"
#include "tests/support/meters/mosquitto.hpp"
#include "tests/support/warnings.hpp"

namespace wattbench::test {
namespace {

/// The real program and real loads against the virtual meter, which watches this test's process tree.
class CampaignPaced : public Sandbox {
 protected:
  static std::string model(const std::string& rest = "") {
    return fmt::format("period = '100ms'\nwatch = {}\nidle_w = 50\n{}", getpid(), rest);
  }

  [[nodiscard]] Words short_run(const Words& more) const {
    Words line{"run", "--source", source(), "--channel", "P1", "--lag", "30ms", "--no-awake", "--no-repeat"};
    line.insert(line.end(), more.begin(), more.end());
    return line;
  }

  /// The rise that the model gives for the rate that the load held.
  static void expect_rise(const Json& results, const std::string& load, double watts_per_rate) {
    const Json row = row_of(results["profile"], load);
    const double planted_w = watts_per_rate * row["rate"].get<double>();
    EXPECT_NEAR(row["rise_w"], planted_w, 0.15 * planted_w) << load;
  }
};

TEST_F(CampaignPaced, WithoutAPhaseOrBlocksItSizesThePhasesAndEndsWithAHold) {
  const auto meter = start_meter(model("cpu_w = 0\ndisk_w_per_100_mb_s = 100\nnet_w_per_gbit_s = 150"));
  const Json results =
      json_of(short_run({"--loads", "disk@20MB/s,net.loopback@200Mbit/s", "--margin", "15W"}));
  SCOPED_TRACE(results.dump(1));
  EXPECT_EQ(results["adaptive"], true);
  EXPECT_EQ(results["superposition"][0]["verdict"], "additive");
  expect_rise(results, "disk@20MB/s", 100 / 100e6);
  expect_rise(results, "net.loopback@200Mbit/s", 150 / 1e9);
  EXPECT_LT(number("SELECT min(end_s - start_s) FROM phases WHERE status = 'done'"), 2);
  EXPECT_GE(number("SELECT max(end_s - start_s) FROM phases WHERE block IS NULL"), 30);
  EXPECT_EQ(json_of({"results"})["superposition"], results["superposition"]);
}

TEST_F(CampaignPaced, RecoversPlantedWattsAndVerdictsOverSerial) {
  const auto meter = start_meter(model(R"(
    cpu_w = 0
    memory_w_per_gb_s = 80
    disk_w_per_100_mb_s = 100
    net_w_per_gbit_s = 150
    gpu_w = 200
    [[interaction]]
    watts = -30
    above = { memory = "50MB/s", gpu = "1%" })"));
  write("plans/plan.toml",
        "\xEF\xBB\xBF"
        R"(
    label = "planted"
    loads = ["memory@500MB/s", "disk@20MB/s", "net.loopback@200Mbit/s", "gpu@15%"]
    combinations = ["memory@500MB/s+net.loopback@200Mbit/s", "memory@500MB/s + gpu@15%"]
    blocks = 2
    seed = 11
    repeat_disturbed = false
    phase = "1.2s"
    margin = "10%")");
  const Json results = json_of(
      {"run", "plans/plan.toml", "--source", source(), "--channel", "P1", "--blocks", "5", "--lag", "30ms"});
  SCOPED_TRACE(results.dump(1));

  EXPECT_EQ(results["blocks"], 5);
  EXPECT_EQ(results["simulated"], true);
  EXPECT_NEAR(results["meter"]["period_s"], 0.1, 0.01);
  EXPECT_NEAR(row_of(results["profile"], "idle")["watts"], 50, 1.5);
  expect_rise(results, "memory@500MB/s", 80 / 1e9);
  expect_rise(results, "disk@20MB/s", 100 / 1e8);
  expect_rise(results, "net.loopback@200Mbit/s", 150 / 1e9);
  EXPECT_NEAR(row_of(results["profile"], "gpu@15%")["rise_w"], 30, 4);
  for (const char* baseline : {"idle", "awake"}) {
    EXPECT_EQ(row_of(results["superposition"], "memory@500MB/s+net.loopback@200Mbit/s", baseline)["verdict"],
              "additive");
    EXPECT_EQ(row_of(results["superposition"], "memory@500MB/s+gpu@15%", baseline)["verdict"],
              "not additive");
  }
  EXPECT_NEAR(row_of(results["superposition"], "memory@500MB/s+gpu@15%")["interaction_w"], -30, 4);

  EXPECT_EQ(json_of({"results"}), results);
  EXPECT_EQ(json_of({"results", "--channel", "P2+P1"})["meter"], results["meter"]);
  EXPECT_THAT(run({"results"}).out, HasSubstr("Power in watts (SIMULATED)"));
  EXPECT_THAT(run({"list"}).out, HasSubstr("SIMULATED"));
  EXPECT_EQ(rows("SELECT label, status, simulated, json_extract(plan, '$.seed'), machine LIKE '%fio-%' FROM "
                 "campaigns"),
            Json::parse(R"([["planted", "done", 1, 11, 1]])"));
  EXPECT_EQ(
      rows("SELECT DISTINCT value FROM phase_loads WHERE load = 'disk@20MB/s' AND metric = 'asked_rate'"),
      Json::parse("[[2e7]]"));
  // A mean over rows would differ whenever the machine stalls and the meter drops a frame.
  EXPECT_NEAR(
      number(R"(SELECT max(abs(watts - (SELECT sum(value * weight_s) / sum(weight_s) FROM weighted_readings r
                          WHERE channel = 'P1' AND r.phase_id = p.phase_id)))
                        FROM phase_power p)"),
      0, 1e-9);
}

TEST_F(CampaignPaced, RecoversPlantedWattsAndVerdictsThroughABroker) {
  Mosquitto broker(*this);
  broker.start();
  const auto meter = start_meter(model(R"(
    cpu_w = 100
    memory_w_per_gb_s = 200
    disk_w_per_100_mb_s = 500
    net_w_per_gbit_s = 1000
    [[interaction]]
    watts = 100
    above = { memory = "50MB/s", net = "20Mbit/s" })"),
                                 {"--to", broker.url()});
  // Beside other tests a busy share is not held, so the verdicts rest on loads that have a rate.
  const std::string additive = "memory@500MB/s+disk@20MB/s";
  const std::string planted = "memory@500MB/s+net.loopback@100Mbit/s";
  const std::string triple = additive + "+net.loopback@100Mbit/s";
  const Json results = json_of({"run", "--source", broker.url(), "--channel", "P1", "--lag", "30ms",
                                "--no-awake", "--no-repeat", "--phase", "1.2s", "--blocks", "5", "--loads",
                                "cpu@25%,memory@500MB/s,disk@20MB/s,net.loopback@100Mbit/s", "--combinations",
                                fmt::format("{},{},{}", additive, planted, triple), "--margin", "20%"});
  SCOPED_TRACE(results.dump(1));
  EXPECT_EQ(results["simulated"], true);
  expect_rise(results, "cpu@25%", 1);
  EXPECT_EQ(row_of(results["superposition"], additive)["verdict"], "additive");
  EXPECT_EQ(row_of(results["superposition"], planted)["verdict"], "not additive");
  EXPECT_NEAR(row_of(results["superposition"], triple)["interaction_w"], 100, 20);
}

TEST_F(CampaignPaced, CtrlCKeepsTheFinishedBlocksAndResumeRunsTheRest) {
  const auto meter = start_meter(model());
  const auto campaign = start(short_run({"--loads", "cpu", "--phase", "0.6s", "--blocks", "4", "--json"}));
  ASSERT_TRUE(await_rows("phases WHERE block = 3 AND status = 'done'"));
  const Outcome stopped = campaign->interrupt();
  EXPECT_EQ(stopped.status, 1);
  EXPECT_LT(stopped.err.find("Expected duration"), stopped.err.find("block 1 of 4"));
  EXPECT_THAT(stopped.err, HasSubstr("`wattbench resume 1 --db wattbench.db`"));
  EXPECT_EQ(stopped.json()["status"], "stopped");
  EXPECT_GE(stopped.json()["blocks"], 2);
  EXPECT_TRUE(descendants(getpid(), "stress-ng").empty());

  const Json resumed = json_of({"resume"});
  EXPECT_EQ(resumed["status"], "done");
  EXPECT_EQ(row_of(resumed["profile"], "cpu")["runs"], 4);
  EXPECT_THAT(warning_codes(resumed), testing::Contains("block_repeated"));
  expect_refusal({"resume", "1"}, {"done"});
}

TEST_F(CampaignPaced, StatusAndStopWorkWithoutTheService) {
  const auto meter = start_meter(model());
  const auto campaign = start(short_run({"--loads", "cpu", "--phase", "0.6s", "--blocks", "100"}));
  ASSERT_TRUE(await_rows("phases"));
  EXPECT_EQ(json_of({"status"})["running"]["campaign"], 1);
  EXPECT_EQ(json_of({"stop"})["status"], "stopped");
  EXPECT_EQ(campaign->wait().status, 1);
  expect_refusal({"run", "--detach"}, {"needs the service"});
}

using DiskCampaignAlone = CampaignPaced;

TEST_F(DiskCampaignAlone, LoadsDieWithTheirParentAndLeaveNoFile) {
  const auto meter = start_meter(model());
  const auto campaign =
      start(short_run({"--loads", "cpu,memory@200MB/s,disk@5MB/s,net.loopback@20Mbit/s", "--phase", "1s",
                       "--combinations", "cpu+memory@200MB/s+disk@5MB/s+net.loopback@20Mbit/s"}));
  std::vector<int> loads;
  // stress-ng and its worker, our kernel, fio, and both ends of iperf3.
  ASSERT_TRUE(eventually([&] { return (loads = descendants(campaign->pid(), "")).size() >= 6; }));
  const Outcome second = run(short_run({"--loads", "cpu"}));
  EXPECT_EQ(second.status, 1);
  EXPECT_THAT(second.err, HasSubstr("another campaign"));
  campaign->signal(SIGKILL);
  EXPECT_TRUE(eventually([&] { return std::ranges::none_of(loads, is_running); }));
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    EXPECT_THAT(entry.path(), Not(HasSubstr("scratch")));
  }
  EXPECT_EQ(json_of({"list"})["campaigns"][0]["status"], "interrupted");
}

TEST_F(CampaignPaced, AWorkerThatWouldOutliveItsToolDiesWithTheCampaign) {
  // So does a real one that has only just been forked.
  const std::string script = fmt::format("#!/bin/sh\nif [ $1 = --cpu ]; then sleep 90 & fi\nexec {} \"$@\"\n",
                                         find_program("stress-ng", "").string());
  std::filesystem::permissions(write("tools/stress-ng", script), std::filesystem::perms::owner_all);
  environment.push_back(fmt::format("PATH={}:{}", path("tools").string(), secure_getenv("PATH")));
  const auto meter = start_meter(model());
  const auto campaign = start(short_run({"--loads", "cpu@2%", "--phase", "1s"}));
  std::vector<int> workers;
  ASSERT_TRUE(eventually([&] { return !(workers = descendants(campaign->pid(), "sleep")).empty(); }));
  campaign->signal(SIGKILL);
  EXPECT_TRUE(eventually([&] { return std::ranges::none_of(workers, is_running); }));
}

TEST_F(CampaignPaced, ALoadThatDiesFailsItsPhaseWhichRunsAgain) {
  const auto meter = start_meter(model());
  const auto campaign = start(short_run({"--loads", "cpu", "--phase", "2s", "--blocks", "1", "--json"}));
  std::vector<int> workers;
  ASSERT_TRUE(eventually([&] { return !(workers = descendants(campaign->pid(), "stress-ng-cpu")).empty(); }));
  kill(workers.front(), SIGKILL);
  EXPECT_EQ(campaign->wait().status, 0);
  EXPECT_EQ(rows("SELECT attempt, status, phase_id IN (SELECT phase_id FROM phase_power) FROM phases WHERE "
                 "condition = 'cpu'"),
            Json::parse(R"([[1, "failed", 0], [2, "done", 1]])"));
}

TEST_F(CampaignPaced, AMeterThatFallsSilentStopsItAfterThreeAttempts) {
  const auto meter = start_meter(model());
  const auto campaign = start(short_run({"--loads", "cpu", "--phase", "0.6s", "--blocks", "50", "--json"}));
  ASSERT_TRUE(await_rows("phases WHERE block = 3"));
  meter->signal(SIGSTOP);
  const Outcome outcome = campaign->wait();
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("failed 3 times"));
  EXPECT_GE(outcome.json()["blocks"], 2);
  EXPECT_EQ(
      number("SELECT count(*) FROM phases WHERE status = 'failed' GROUP BY block, condition ORDER BY 1 DESC"),
      3)
      << outcome.err;
  EXPECT_EQ(number("SELECT count(*) FROM phase_power JOIN phases USING (phase_id) WHERE status != 'done'"),
            0);
}

TEST_F(DiskCampaignAlone, APhaseAwaitsAToolThatIsSlowToStart) {
  ASSERT_EQ(launch("mkfifo", {"silent"})->wait().status, 0);
  for (const char* tool : {"stress-ng", "fio", "iperf3"}) {
    // It waits without a child, which would be taken for a worker.
    const std::string script = fmt::format("#!/bin/bash\nread -rt 0.3 <>{}\nexec {} \"$@\"\n",
                                           path("silent").string(), find_program(tool, tool).string());
    std::filesystem::permissions(write(fmt::format("slow/{}", tool), script),
                                 std::filesystem::perms::owner_all);
  }
  environment.push_back(fmt::format("PATH={}:{}", path("slow").string(), secure_getenv("PATH")));
  const auto meter = start_meter(model());
  write("plan.toml", "combinations = []");
  json_of(short_run(
      {"plan.toml", "--loads", "cpu@5%,disk@5MB/s,net.loopback@20Mbit/s", "--phase", "1s", "--blocks", "1"}));
  EXPECT_EQ(rows("SELECT status, count(*) FROM phases GROUP BY status"), Json::parse(R"([["done", 4]])"));
}

}  // namespace
}  // namespace wattbench::test
