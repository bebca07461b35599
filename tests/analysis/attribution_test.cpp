#include "analysis/power-model/attribution.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "analysis/power-model/energy_ledger.hpp"
#include "analysis/power-model/estimate.hpp"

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

TEST_F(Attribution, WhatAGpusOwnMeterAddsIsSharedLikeItsWork) {
  model.terms.erase(model.terms.begin(), model.terms.end() - 2);
  model.meter.scope = MeterScope::gpu;
  sample.values["gpu.1.power_w"] = 235;
  EXPECT_DOUBLE_EQ(sensed_card_work_w(model, sample, estimate_power(model, sample.values), "1"), 140);
  const LivePower power =
      split({{.pid = 1, .usage = {.gpu_shares = {{"1", 0.75}}}}}, MeteredPower{.watts = 235});
  EXPECT_DOUBLE_EQ(watts_of(power, 1), 105);
  EXPECT_DOUBLE_EQ(sum_w(power.groups) + sum_w(power.rest), 235);
  EXPECT_DOUBLE_EQ(sum_w(power.components), 235);
}

}  // namespace
}  // namespace wattbench::test
