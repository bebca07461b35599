// The watts of a campaign of loads, by component. Every machine here is simulated.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cmath>
#include <map>

#include "analysis/components/machine_watts.hpp"
#include "base/text/quantity.hpp"
#include "base/text/text.hpp"
#include "tests/support/simulation/simulated_campaign.hpp"
#include "workloads/loads/catalogue.hpp"

namespace wattbench::test {
namespace {

using WattsByComponent = std::map<std::string, double>;

Mean own_watts_of(const Results& results, const std::string& component) {
  for (const BreakdownRow& row : results.operating_point.value().components) {
    if (row.component == component) {
      return row.amount;
    }
  }
  throw std::runtime_error("the breakdown has no row " + component);
}

/// Checks every row, and that the rows and their shares sum to the whole.
void expect_components(const Results& results, const WattsByComponent& expected, double tolerance_w = 1e-9,
                       double tolerance_share = 0) {
  const OperatingPoint& point = results.operating_point.value();
  ASSERT_EQ(point.components.size(), expected.size());
  double sum_w = 0;
  double sum_of_shares = 0;
  for (const BreakdownRow& row : point.components) {
    const double true_w = expected.at(row.component);
    EXPECT_NEAR(row.amount.value, true_w, std::max(tolerance_w, tolerance_share * true_w)) << row.component;
    sum_w += row.amount.value;
    sum_of_shares += row.share;
  }
  EXPECT_NEAR(sum_w, point.watts.value, 1e-9);
  EXPECT_NEAR(sum_of_shares, 1, 1e-12);
}

/// Results that are written by hand, with two blocks that differ by a watt.
class ComponentRules : public testing::Test {
 protected:
  struct Measured {
    std::string condition;
    double watts = 0;
    std::optional<double> own_threads;
  };

  /// The first condition is the baseline.
  void measure(const std::vector<Measured>& conditions) {
    results.campaign.baseline = conditions.front().condition;
    for (const auto& [condition, watts, own_threads] : conditions) {
      results.profile.push_back({.condition = condition,
                                 .loads = recognise_condition(condition).loads,
                                 .watts = watts,
                                 .rise_w = watts - conditions.front().watts,
                                 .cpu_cores = own_threads,
                                 .block_w = {{1, watts - 0.5}, {2, watts + 0.5}}});
    }
  }

  const OperatingPoint& split(const std::vector<Measured>& conditions = {}) {
    if (!conditions.empty()) {
      measure(conditions);
    }
    split_watts(results, {}, {});
    return results.operating_point.value();
  }

  Results results{.blocks = 2, .resolution_w = 0.1};
};

// In most of these, waking costs 6 W and a busy thread 20 W.

TEST_F(ComponentRules, TheCpusPartOfEachLoadGoesToTheCpuAndWakingIsPaidOnce) {
  const OperatingPoint& point =
      split({{"idle", 40}, {"awake", 47, 0.05}, {"cpu", 86, 2}, {"disk", 61, 0.5}, {"cpu+disk", 103}});
  EXPECT_EQ(point.condition, "cpu+disk");
  EXPECT_TRUE(point.is_measured);
  EXPECT_NEAR(point.watts.value, 103, 1e-9);
  expect_components(results, {{"idle", 40}, {"waking", 6}, {"cpu", 50}, {"disk", 5}, {"unexplained", 2}});
  EXPECT_NEAR(results.find("disk")->cpu_share_w.value(), 16, 1e-9);
}

TEST_F(ComponentRules, ALoadThatWorksLessThanAwakeStillPaysAllOfWaking) {
  split({{"idle", 40}, {"awake", 47, 0.05}, {"cpu", 86, 2}, {"disk", 51.2, 0.01}, {"cpu+disk", 91.2}});
  expect_components(results, {{"idle", 40}, {"waking", 6}, {"cpu", 40.2}, {"disk", 5}, {"unexplained", 0}});
}

TEST_F(ComponentRules, OneLoadAtSeveralLevelsIsSplitAtItsHighest) {
  const OperatingPoint& point = split(
      {{"idle", 40}, {"awake", 47, 0.05}, {"cpu@25%", 66, 1}, {"cpu@100%", 96, 4}, {"cpu.fma@50%", 90, 2}});
  EXPECT_EQ(point.condition, "cpu@100%");
  EXPECT_TRUE(point.is_measured);
  expect_components(results, {{"idle", 40}, {"waking", 6}, {"cpu", 50}, {"unexplained", 0}});
  EXPECT_FALSE(own_watts_of(results, "unexplained").interval);
}

TEST_F(ComponentRules, EveryComponentHasARowAlthoughNoConditionHeldThemAll) {
  const OperatingPoint& point = split({{"idle", 40},
                                       {"awake", 47, 0.05},
                                       {"cpu", 86, 2},
                                       {"disk", 61, 0.5},
                                       {"memory@25%", 76, 1},
                                       {"memory@100%", 140, 4},
                                       {"cpu+disk", 101},
                                       {"disk+memory@25%", 91}});
  EXPECT_EQ(point.condition, "cpu+disk+memory@25%");
  EXPECT_FALSE(point.is_measured);
  expect_components(
      results, {{"idle", 40}, {"waking", 6}, {"cpu", 70}, {"disk", 5}, {"memory", 10}, {"unexplained", 0}});
}

TEST_F(ComponentRules, WithoutAwakeOrCpuTimesEachRowIsAPlainRise) {
  const OperatingPoint& point = split({{"rest", 40}, {"a", 60}, {"waking", 70}, {"a+waking", 84}});
  EXPECT_FALSE(point.is_waking_measured);
  EXPECT_EQ(point.cpu_time_from, CpuTimeFrom::none);
  expect_components(results,
                    {{"idle", 40}, {"waking", 0}, {"a", 20}, {"waking (load)", 30}, {"unexplained", -6}});
}

TEST_F(ComponentRules, AMachineWithNoCoreToSpareIsSplitByTheLoadsOwnCpuTime) {
  measure({{"idle", 40}, {"cpu", 52, 0.6}, {"disk", 47, 0.1}, {"cpu+disk", 59}});
  std::vector<Phase> phases;
  for (const ProfileRow& row : results.profile) {
    phases.push_back({std::ssize(phases) + 1, 1, 1, {row.condition, row.loads}, {Instant(), Instant(1s)}});
    results.phases.push_back({.phase_id = phases.back().id});
  }
  split_watts(results, phases, [](const Phase& phase, TimeSpan span) {
    return std::vector<ActivitySample>{{span, {{"cpu.busy_threads", phase.condition.is_idle() ? 1.99 : 2}}}};
  });
  EXPECT_EQ(results.operating_point.value().cpu_time_from, CpuTimeFrom::loads);
  expect_components(results, {{"idle", 40}, {"waking", 0}, {"cpu", 14}, {"disk", 5}, {"unexplained", 0}});
}

TEST_F(ComponentRules, LabelsOnARecordingAreNotComponents) {
  measure({{"idle", 40}, {"compiling", 60}, {"testing", 70}});
  split_watts(results, {}, {});
  EXPECT_FALSE(results.operating_point);
}

TEST_F(ComponentRules, AUsersCommandKeepsItsOwnCpuTime) {
  measure({{"idle", 40}, {"awake", 47, 0.05}, {"app", 76, 1.5}, {"cpu", 86, 2}});
  results.profile[2].loads.front().kind = command_load_kind;
  split();
  expect_components(results, {{"idle", 40}, {"waking", 6}, {"cpu", 40}, {"app", 30}, {"unexplained", 0}});
}

TEST_F(ComponentRules, TheCpuTakesNoMoreThanALoadsWholeRise) {
  split({{"idle", 40}, {"awake", 47, 0.05}, {"cpu", 86, 2}, {"memory", 61, 1}, {"cpu+memory", 101}});
  expect_components(results, {{"idle", 40}, {"waking", 6}, {"cpu", 55}, {"memory", 0}, {"unexplained", 0}});
  EXPECT_TRUE(own_watts_of(results, "cpu").interval.value().contains(60));
}

TEST_F(ComponentRules, ACardsSensorSeesNoCpuAndItsKindsOfWorkShareARow) {
  results.campaign.channel.info.scope = MeterScope::gpu;
  const OperatingPoint& point = split({{"idle", 78},
                                       {"awake", 78, 0.05},
                                       {"awake.gpu", 120, 0.05},
                                       {"cpu", 79, 2},
                                       {"gpu", 260, 1},
                                       {"gpu.memory", 200, 1},
                                       {"cpu+gpu", 400},
                                       {"gpu+gpu.memory", 335}});
  EXPECT_EQ(point.condition, "gpu+gpu.memory");
  expect_components(results, {{"idle", 78}, {"waking", 42}, {"gpu", 220}, {"unexplained", -5}});
  EXPECT_FALSE(results.find("gpu")->cpu_share_w);
}

TEST_F(ComponentRules, RowsSumToTheMeterAlthoughABlockLacksAPhase) {
  measure({{"idle", 40}, {"cpu", 80, 2}, {"disk", 55, 0.5}, {"cpu+disk", 95}});
  results.profile[2].block_w.erase(2);
  EXPECT_NEAR(split().watts.value, 94.5, 1e-9);
  expect_components(results, {{"idle", 39.5}, {"waking", 0}, {"cpu", 50}, {"disk", 5}, {"unexplained", 0}});
}

/// The kernel does most of the disk load's work.
MachineModel machine_with_side_threads() {
  return {.side_threads = {{"awake", {0.05}}, {"memory", {0.5}}, {"disk", {0.1, 0.3}}},
          .has_counters = true,
          .waking_w = 6};
}

WattsByComponent true_components(const MachineModel& machine, double cpu_share) {
  return {{"idle", 45},   {"waking", 6}, {"cpu", machine.cpu_w_at(cpu_share * machine.threads + 0.9)},
          {"memory", 12}, {"disk", 5},   {"unexplained", 0}};
}

Results simulate_components(const MachineModel& machine, const Json& plan, std::uint32_t seed) {
  SimulatedCampaign campaign(machine, plan, seed);
  campaign.run();
  return campaign.results_by_component();
}

TEST(SimulatedComponents, CountersFindTheKernelsWorkWhichTheLoadsOwnTimeMisses) {
  MachineModel machine = machine_with_side_threads();
  machine.drifts = false;
  const Json plan{{"loads", "cpu,memory,disk"}, {"blocks", 20}};
  const Results counted = simulate_components(machine, plan, 1);
  EXPECT_EQ(counted.operating_point.value().cpu_time_from, CpuTimeFrom::counters);
  EXPECT_EQ(counted.operating_point->condition, "cpu+memory+disk");
  expect_components(counted, true_components(machine, 0.3), 0.5, 0.02);

  machine.has_counters = false;
  const Results uncounted = simulate_components(machine, plan, 1);
  EXPECT_EQ(uncounted.operating_point.value().cpu_time_from, CpuTimeFrom::loads);
  EXPECT_NEAR(own_watts_of(uncounted, "disk").value, 5 + machine.cpu_w_at(0.3), 0.5);
}

TEST(SimulatedComponents, IntervalsHoldThePlantedWattsNineteenTimesInTwenty) {
  MachineModel machine = machine_with_side_threads();
  machine.drifts = false;
  constexpr std::uint32_t campaigns = 200;
  const Json plan{{"loads", "cpu,memory,disk"}, {"combinations", {"cpu+memory+disk"}}, {"blocks", 5}};
  WattsByComponent covered;
  for (std::uint32_t seed = 1; seed <= campaigns; ++seed) {
    const Results results = simulate_components(machine, plan, seed);
    for (const auto& [component, true_w] : true_components(machine, 0.3)) {
      covered[component] +=
          own_watts_of(results, component).interval.value().contains(true_w) ? 1.0 / campaigns : 0;
    }
  }
  for (const auto& [component, share] : covered) {
    // The standard error of the share is 0.015.
    EXPECT_NEAR(share, 0.95, 0.045) << component;
    fmt::print("{}: {:.1f} % of the intervals hold the planted watts\n", component, 100 * share);
  }
}

TEST(SimulatedComponents, FollowTheCurvesOfSpecPowerResults) {
  const auto table = read_text(SHARED_DATA "/power-traces/specpower.csv");
  if (!table) {
    GTEST_SKIP() << "the shared traces are absent";
  }
  const std::vector<std::string> servers = split(trim(*table), '\n');
  const Json plan{{"loads", "cpu@10%,cpu@40%,cpu@70%,cpu@100%,memory,disk"},
                  {"combinations", {"cpu@40%+memory+disk"}},
                  {"blocks", 30}};
  for (std::size_t server = 1; server < servers.size(); server += 25) {
    SCOPED_TRACE(servers[server]);
    // The last eleven columns are the watts at each tenth of the load.
    const std::vector<std::string> cells = split(servers[server], ',');
    MachineModel machine = machine_with_side_threads();
    machine.threads = 32;
    machine.drifts = false;
    machine.load_sd_share = 0;
    machine.power.idle_w = parse_number(cells.at(cells.size() - 11));
    for (const std::string& cell : std::span(cells).last(11)) {
      machine.cpu_curve_w.push_back(parse_number(cell) - machine.power.idle_w);
    }
    const Results results = simulate_components(machine, plan, static_cast<std::uint32_t>(server));
    WattsByComponent expected = true_components(machine, 0.4);
    expected["idle"] = machine.power.idle_w;
    expected.erase("unexplained");
    for (const auto& [component, true_w] : expected) {
      EXPECT_NEAR(own_watts_of(results, component).value, true_w, std::max(0.5, 0.1 * true_w)) << component;
    }
  }
}

}  // namespace
}  // namespace wattbench::test
