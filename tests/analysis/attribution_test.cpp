#include "analysis/power-model/attribution.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "analysis/power-model/energy_ledger.hpp"
#include "analysis/power-model/estimate.hpp"
#include "analysis/power-model/gpu_shares.hpp"

namespace wattbench::test {
namespace {

ModelTerm straight_term(const std::string& component, std::vector<std::string> inputs, double input,
                        double watts) {
  return {.inputs = std::move(inputs), .component = component, .curve = {{0, 0}, {input, watts}}};
}

class Attribution : public testing::Test {
 protected:
  [[nodiscard]] LivePower split(std::vector<Consumer> consumers,
                                const std::optional<MeteredPower>& meter = {}) const {
    LivePower power =
        attribute_power(model, sample, estimate_power(model, sample.values), std::move(consumers));
    if (meter) {
      set_metered_total(power, *meter);
    }
    return power;
  }

  static double watts_of(const LivePower& power, int pid) {
    return std::ranges::find(power.consumers, pid, [](const ConsumerPower& row) { return row.consumer.pid; })
        ->watts;
  }

  static double rest_w(const LivePower& power, std::string_view name) {
    return std::ranges::find(power.rest, name, &NamedPower::name)->watts;
  }

  template <typename Row>
  static double sum_w(const std::vector<Row>& rows) {
    double sum = 0;
    for (const Row& row : rows) {
      sum += row.watts;
    }
    return sum;
  }

  /// Adds two seconds with these units, each of which keeps half a thread busy.
  void count_units(const std::vector<std::string>& units, const std::optional<MeteredPower>& meter = {}) {
    std::vector<Consumer> groups;
    groups.reserve(units.size());
    for (const std::string& unit : units) {
      groups.push_back({.group = unit, .usage = {.busy_threads = 0.5}});
    }
    ledger.add(split(groups, meter), false);
    sample.span = {sample.span.end, sample.span.end + 2s};
  }

  static double joules_of(const JoulesBySeries& family, const std::string& name, bool is_estimated = true) {
    return family.at({name, {.estimated = is_estimated}});
  }

  // At this activity the terms give 40, 8, 2, 6, 3, 45 and 100 W.
  PowerModel model{.idle_w = 50,
                   .terms = {straight_term("cpu", {"cpu.busy_threads"}, 1, 10),
                             straight_term("memory", {"memory.cache_misses_per_s"}, 1e7, 1),
                             straight_term("disk", {"disk.sda.read_bytes_per_s"}, 1e8, 2),
                             straight_term("disk", {"disk.sda.written_bytes_per_s"}, 1e8, 3),
                             straight_term("net", {"net.eth0.sent_bytes_per_s"}, 1e8, 3),
                             straight_term("waking", {"gpu.1.awake_share"}, 1, 45),
                             straight_term("gpu", {"gpu.1.sm_pct", "gpu.1.clock_hz"}, 1e11, 200)}};
  ActivitySample sample{{Instant(10s), Instant(12s)},
                        {{"cpu.busy_threads", 4},
                         {"memory.cache_misses_per_s", 8e7},
                         {"disk.sda.read_bytes_per_s", 1e8},
                         {"disk.sda.written_bytes_per_s", 2e8},
                         {"net.eth0.sent_bytes_per_s", 1e8},
                         {"gpu.1.awake_share", 1},
                         {"gpu.1.sm_pct", 50},
                         {"gpu.1.clock_hz", 1e9}}};
  EnergyLedger ledger;
};

TEST_F(Attribution, SharesEachTermByItsOwnCounter) {
  const LivePower power =
      split({{.pid = 1, .group = "a.service", .usage = {.busy_threads = 2, .gpu_shares = {{"0", 1}}}},
             {.pid = 2, .group = "a.service", .usage = {.busy_threads = 1, .read_bytes_per_s = 5e7}},
             {.pid = 3, .usage = {.written_bytes_per_s = 2e8, .gpu_shares = {{"1", 0.75}}}}});
  EXPECT_DOUBLE_EQ(power.watts, 254);
  EXPECT_DOUBLE_EQ(watts_of(power, 1), 24);
  EXPECT_DOUBLE_EQ(watts_of(power, 2), 12 + 1);
  EXPECT_DOUBLE_EQ(watts_of(power, 3), 6 + 75);
  EXPECT_EQ(power.consumers.front().consumer.pid, 3);
  EXPECT_DOUBLE_EQ(rest_w(power, "idle"), 50);
  EXPECT_DOUBLE_EQ(rest_w(power, "waking"), 45);
  // One thread, half of the reads, the network and a quarter of the GPU belong to no known process.
  EXPECT_DOUBLE_EQ(rest_w(power, "unattributed"), 12 + 1 + 3 + 25);
  EXPECT_THAT(power.groups,
              testing::ElementsAre(testing::FieldsAre("", 81), testing::FieldsAre("a.service", 37)));
  EXPECT_TRUE(power.provenance.estimated);
  EXPECT_DOUBLE_EQ(card_work_w(model, estimate_power(model, sample.values), "1"), 100);
}

TEST_F(Attribution, WritesThatAreStillInTheCacheCostNoMoreThanTheDiskDraws) {
  const LivePower power = split(
      {{.pid = 1, .usage = {.written_bytes_per_s = 2e9}}, {.pid = 2, .usage = {.written_bytes_per_s = 1e9}}});
  EXPECT_DOUBLE_EQ(watts_of(power, 1), 4);
  EXPECT_DOUBLE_EQ(watts_of(power, 2), 2);
}

TEST_F(Attribution, EveryListSumsToTheTotal) {
  std::mt19937 random(1);
  const auto up_to = [&](double most) { return std::uniform_real_distribution(0.0, most)(random); };
  for (int round = 0; round < 200; ++round) {
    std::vector<Consumer> consumers;
    for (int pid = 1; pid <= round % 6; ++pid) {
      consumers.push_back(
          {pid, "", std::to_string(pid % 2), {up_to(2), up_to(1e8), up_to(1e8), {{"1", up_to(0.5)}}}});
    }
    const auto meter = round % 4 == 0 ? std::nullopt : std::optional(MeteredPower{.watts = up_to(500)});
    const LivePower power = split(consumers, meter);
    ASSERT_DOUBLE_EQ(power.watts, meter ? meter->watts : 254);
    ASSERT_EQ(power.provenance.estimated, !meter);
    ASSERT_NEAR(sum_w(power.components), power.watts, 1e-9);
    ASSERT_NEAR(sum_w(power.consumers) + sum_w(power.rest), power.watts, 1e-9);
    ASSERT_NEAR(sum_w(power.groups) + sum_w(power.rest), power.watts, 1e-9);
    ASSERT_GE(rest_w(power, "unattributed"), 3);
  }
}

TEST_F(Attribution, JouleCountersStateTheUnexplainedRestInTwoDirections) {
  count_units({});
  count_units({}, MeteredPower{.watts = 264});
  count_units({}, MeteredPower{.watts = 250});
  const EnergyTotals& totals = ledger.totals();
  EXPECT_DOUBLE_EQ(joules_of(totals.machine, ""), 2 * 254);
  EXPECT_DOUBLE_EQ(joules_of(totals.machine, "", false), 2 * (264 + 250));
  EXPECT_DOUBLE_EQ(joules_of(totals.components, "disk"), 6 * 8);
  EXPECT_DOUBLE_EQ(joules_of(totals.unexplained, "above"), 20);
  EXPECT_DOUBLE_EQ(joules_of(totals.unexplained, "below"), 8);
  EXPECT_THAT(totals.groups, testing::IsEmpty());
}

TEST_F(Attribution, CgroupsPastTheLimitShareASeriesUntilOneHasGone) {
  ledger.set_groups(Grouping::unit, 2);
  count_units({"b", "c"});
  count_units({"a", "b", "c", "d"});
  const JoulesBySeries& groups = ledger.totals().groups;
  EXPECT_EQ(groups.size(), 4);
  EXPECT_DOUBLE_EQ(joules_of(groups, "b"), 24);
  EXPECT_DOUBLE_EQ(joules_of(groups, "other"), 24);
  EXPECT_DOUBLE_EQ(joules_of(groups, "unattributed"), 4 * (254 - 50 - 45) - 3 * 24);

  count_units({"a", "c"});
  EXPECT_DOUBLE_EQ(joules_of(groups, "b"), 24);
  sample.span = {sample.span.start + 11min, sample.span.end + 11min};
  count_units({"a", "c"});
  count_units({"a", "c"});
  EXPECT_EQ(groups.size(), 4);
  EXPECT_DOUBLE_EQ(joules_of(groups, "a"), 12);
  EXPECT_DOUBLE_EQ(joules_of(groups, "other"), 48);
}

/// A simulated card, whose driver credits each of five samples a second to one process, by lot.
class SharedCard : public testing::Test {
 protected:
  struct Work {
    double busy_share = 0;
    double watts = 0;
  };

  /// Returns the mean watts that each process is given.
  std::map<int, double> run(int seconds, const std::map<int, Work>& programs) {
    GpuInterval whole{.length = 1s};
    std::vector<int> ids;
    std::vector<double> odds;
    for (const auto& [id, work] : programs) {
      whole.busy_share += work.busy_share;
      whole.work_w += work.watts;
      ids.push_back(id);
      odds.push_back(work.busy_share);
    }
    std::discrete_distribution<std::size_t> lot(odds.begin(), odds.end());
    std::map<int, double> mean_w;
    for (int second = 0; second < seconds; ++second) {
      GpuInterval interval = whole;
      for (int sample = 0; sample < 5; ++sample) {
        interval.busy_share_by_process[ids.at(lot(random))] += whole.busy_share / 5;
      }
      for (const auto& [id, share] : shares.after(interval)) {
        mean_w[id] += share * whole.work_w / seconds;
      }
    }
    return mean_w;
  }

  std::mt19937 random{1};
  GpuShares shares;
};

TEST_F(SharedCard, SharesOfTimeAreSmoothed) {
  const std::map<int, Work> programs{{1, {0.5, 200}}, {2, {0.25, 100}}};
  run(10, programs);
  double sum_w = 0;
  int far_off = 0;
  for (int second = 0; second < 600; ++second) {
    const double watts = run(1, programs)[2];
    sum_w += watts;
    far_off += std::abs(watts - 100) > 50 ? 1 : 0;
  }
  EXPECT_NEAR(sum_w / 600, 100, 8);
  // Without smoothing, one second in three would be this far off.
  EXPECT_LT(far_off, 60);
}

TEST_F(SharedCard, AProcessThatStopsSoonLosesItsShare) {
  run(20, {{1, {0.4, 150}}, {2, {0.4, 150}}});
  run(5, {{1, {0.4, 150}}});
  EXPECT_THAT(run(1, {{1, {0.4, 150}}}), testing::ElementsAre(testing::Pair(1, 150)));
}

TEST_F(SharedCard, ASecondWithNoSamplesKeepsTheShares) {
  run(3, {{1, {0.4, 150}}});
  EXPECT_THAT(shares.after({1s, 0.4, 150, {}}), testing::ElementsAre(testing::Pair(1, 1)));
}

TEST_F(SharedCard, ANewcomerIsChargedTheRiseThatItCaused) {
  run(6, {{1, {0.3, 240}}});
  const auto mean_w = run(30, {{1, {0.3, 240}}, {2, {0.3, 60}}});
  EXPECT_NEAR(mean_w.at(1), 240, 5);
  EXPECT_NEAR(mean_w.at(2), 60, 5);

  // Either of them could have caused this change, so time decides again.
  EXPECT_NEAR(run(120, {{1, {0.3, 440}}, {2, {0.3, 60}}}).at(2), 250, 40);
}

TEST_F(SharedCard, ANewcomerOnAFullCardIsChargedForItsTime) {
  run(6, {{1, {1, 400}}});
  EXPECT_NEAR(run(120, {{1, {0.5, 200}}, {2, {0.5, 200}}}).at(2), 200, 30);
}

TEST_F(SharedCard, AProcessThatTheDriverMissedAtFirstIsNoNewcomer) {
  for (int second = 0; second < 6; ++second) {
    shares.after({1s, 0.6, 300, {{1, 0.6}}});
  }
  EXPECT_NEAR(run(120, {{1, {0.3, 150}}, {2, {0.3, 150}}}).at(2), 150, 25);
}

TEST_F(SharedCard, ABystanderIsNotChargedWhenAnotherProcessWorksHarder) {
  run(6, {{1, {0.3, 100}}});
  for (int second = 0; second < 8; ++second) {
    EXPECT_LT(shares.after({1s, 0.62, 200, {{1, 0.6}, {2, 0.02}}}).at(2), 0.1);
  }
}

}  // namespace
}  // namespace wattbench::test
