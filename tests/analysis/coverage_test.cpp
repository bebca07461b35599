// What a sensor that sees only one processor may say about tasks. The watts are made up.
#include <gmock/gmock.h>

#include "analysis/energy/task_figures.hpp"
#include "engine/calibration/sensor_match.hpp"
#include "tests/support/listed_channel.hpp"
#include "tests/support/warnings.hpp"

namespace wattbench::test {
namespace {

using testing::Contains;

class SensorCoverage : public testing::Test {
 protected:
  /// Three blocks of idle at 70 W, `cpu` at the same, and `gpu` and `faster` at `gpu_w`.
  Results analysed(CampaignKind kind, const std::string& source, double gpu_w) {
    campaign.kind = kind;
    campaign.channel = {source, {"W"}};
    campaign.channel.info = info_of({}, campaign.channel);
    const std::vector<TaskName> tasks{{"cpu", "", {{"device_type", "cpu"}}},
                                      {"gpu", "cpu", {{"device_type", "gpu"}}},
                                      {"faster", "gpu", {{"device_type", "gpu"}}}};
    std::vector<Phase> phases;
    std::vector<Reading> readings;
    Instant now(10s);
    for (int block = 1; block <= 3; ++block) {
      for (const auto& [condition, watts] :
           {std::pair{"idle", 70.0}, {"cpu", 70.0}, {"gpu", gpu_w}, {"faster", gpu_w}}) {
        phases.push_back({.id = std::ssize(phases) + 1,
                          .block = block,
                          .condition = {condition},
                          .span = {now + 2s, now + 4s},
                          .status = PhaseStatus::done,
                          .loads = {{.load = condition, .work = 1, .elapsed = 2s}}});
        for (int tick = 1; tick <= 60; ++tick) {
          readings.push_back({now += 100ms, (tick > 20 && tick <= 40 ? watts : 70) + 0.01 * (tick % 3)});
        }
      }
    }
    ListedChannel channel({.period = 100ms, .window = 100ms},
                          [&](const Phase& /*phase*/) -> const std::vector<Reading>& { return readings; });
    return analyse_tasks(campaign, tasks, phases, channel);
  }

  static bool has_joules(const Results& results, std::size_t task) {
    return results.work.tasks.at(task).find(figure::joules) != nullptr;
  }

  Campaign campaign;
};

TEST_F(SensorCoverage, ABenchmarkThatTheSensorMissesHasJoulesNowhere) {
  for (const char* source : {"nvml:0", "hwmon:amdgpu"}) {
    const Results results = analysed(CampaignKind::npb, source, 200);
    EXPECT_FALSE(has_joules(results, 0)) << source;
    EXPECT_TRUE(has_joules(results, 1)) << source;
    EXPECT_EQ(results.work.phases.size(), 6) << source;
  }
  EXPECT_FALSE(has_joules(analysed(CampaignKind::npb, "rapl:", 200), 1));
  EXPECT_EQ(analysed(CampaignKind::npb, "serial:auto", 200).work.phases.size(), 9);
}

TEST_F(SensorCoverage, ASweepGivesEnergyOnlyToWhatTheSensorSees) {
  const std::vector<TaskRow> rows = analysed(CampaignKind::sweep, "nvml:0", 200).work.tasks;
  EXPECT_TRUE(rows[1].find(figure::seconds)->ratio);
  EXPECT_EQ(rows[0].find(figure::joules), nullptr);
  EXPECT_EQ(rows[0].find(figure::watts), nullptr);
  EXPECT_FALSE(rows[1].find(figure::joules)->ratio);
  EXPECT_TRUE(rows[2].find(figure::joules)->ratio);
  EXPECT_TRUE(analysed(CampaignKind::sweep, "serial:auto", 200).work.tasks[1].find(figure::joules)->ratio);
}

TEST_F(SensorCoverage, AnotherCardsIdleWattsAreNoJoules) {
  campaign.machine = R"({"gpus": [{"driver": "ast"}, {"driver": "nvidia"}]})";
  EXPECT_TRUE(has_joules(analysed(CampaignKind::npb, "nvml:0", 70), 1));
  campaign.machine = R"({"gpus": [{"driver": "nvidia"}, {"driver": null}, {"driver": "nvidia"}]})";
  for (const CampaignKind kind : {CampaignKind::npb, CampaignKind::sweep}) {
    EXPECT_FALSE(has_joules(analysed(kind, "nvml:0", 70), 1));
    const Results working = analysed(kind, "nvml:0", 200);
    EXPECT_TRUE(has_joules(working, 1));
    EXPECT_THAT(warning_codes(to_json(working)), Contains("unknown_gpu"));
  }
}

TEST_F(SensorCoverage, ACampaignThatStoredNoAddressGivesAnIntelGpuNoneOfAnIdleNvidiaCardsWatts) {
  campaign.machine = R"({"gpus": [{"driver": "i915"}, {"driver": "nvidia"}]})";
  EXPECT_FALSE(has_joules(analysed(CampaignKind::npb, "nvml:0", 70), 1));
  EXPECT_TRUE(has_joules(analysed(CampaignKind::npb, "nvml:0", 200), 1));
}

}  // namespace
}  // namespace wattbench::test
