#include "analysis/superposition/verdict.hpp"

#include <gmock/gmock.h>

#include "analysis/components/machine_watts.hpp"
#include "analysis/phases/analysis.hpp"
#include "analysis/stats/statistics.hpp"
#include "analysis/superposition/comparison.hpp"
#include "tests/support/listed_channel.hpp"
#include "tests/support/warnings.hpp"
#include "workloads/loads/catalogue.hpp"

namespace wattbench {
namespace {

using testing::Contains;

Decision decide_on(const std::vector<double>& interactions_w, std::size_t combinations = 1,
                   double rounding_w = 0) {
  return decide({interactions_w, std::vector<double>(interactions_w.size(), 100), rounding_w},
                {.combinations_tested = combinations});
}

TEST(Statistics, MatchesTheTablesOfStudentsT) {
  // The standard error is sqrt(2.5 / 5), and t is 2.776 for four degrees of freedom.
  EXPECT_NEAR(interval_95(std::vector<double>{1, 2, 3, 4, 5}, 0).value().high, 3 + 2.776 * 0.7071, 0.001);
  EXPECT_FALSE(interval_95(std::vector<double>{1}, 0));
}

TEST(Verdict, HasThreeOutcomes) {
  EXPECT_EQ(decide_on({1, 2, 1, 2}).verdict, Verdict::additive);
  EXPECT_EQ(decide_on({-9, -10, -9, -10}).verdict, Verdict::not_additive);
  EXPECT_EQ(decide_on({4, 6, 4, 6}).verdict, Verdict::inconclusive);
  EXPECT_EQ(decide_on({-20, 20, -20, 20}).verdict, Verdict::inconclusive);
  EXPECT_EQ(decide_on({0}).verdict, Verdict::inconclusive);
  EXPECT_FALSE(decide_on({0}).interval);
}

TEST(Verdict, NotAdditiveNeedsMoreWhenManyCombinationsAreTested) {
  EXPECT_EQ(decide_on({6, 8, 6, 8}, 1).verdict, Verdict::not_additive);
  const Decision among_ten = decide_on({6, 8, 6, 8}, 10);
  EXPECT_EQ(among_ten.verdict, Verdict::inconclusive);
  EXPECT_LT(among_ten.interval.value().low, among_ten.margin_w);
}

TEST(Verdict, CountsTheNoiseOfAMeasuredMargin) {
  const std::vector<double> interactions_w(4, 4.5);
  EXPECT_EQ(decide({interactions_w, std::vector<double>{100, 100, 100, 100}}, {}).verdict, Verdict::additive);
  EXPECT_EQ(decide({interactions_w, std::vector<double>{80, 120, 80, 120}}, {}).verdict,
            Verdict::inconclusive);
}

/// Four blocks in which each condition reads its watts, with readings that wobble by as much as given.
class Blocks : public testing::Test {
 protected:
  Results analyse_watts(const std::map<std::string, double>& watts, double wobble_w = 0.25) {
    std::vector<Phase> phases;
    for (int block = 1; block <= 4; ++block) {
      for (const auto& [condition, unused] : watts) {
        phases.push_back({.block = block,
                          .condition = recognise_condition(condition),
                          .span = {Instant(0s), Instant(4s)},
                          .status = PhaseStatus::done,
                          .loads = reports[condition]});
      }
    }
    std::vector<Reading> readings;
    test::ListedChannel channel(
        {.period = 1s, .window = 1s}, [&](const Phase& phase) -> const std::vector<Reading>& {
          readings.clear();
          for (int second = 1; second <= 4; ++second) {
            readings.push_back({Instant(second * 1s), watts.at(phase.condition.name) +
                                                          drift_w * *phase.block +
                                                          (second % 2 == 0 ? wobble_w : -wobble_w)});
          }
          return readings;
        });
    return analyse(campaign, phases, channel);
  }

  Campaign campaign;
  double drift_w = 0;
  std::map<std::string, std::vector<LoadReport>> reports;
};

TEST_F(Blocks, APairIsJudgedAgainstIdleAndAwake) {
  // Waking costs 10 W, which the pair pays once and the singles twice.
  const Results results = analyse_watts({{"idle", 40}, {"awake", 50}, {"a", 80}, {"b", 70}, {"a+b", 100}});
  ASSERT_EQ(results.superposition.size(), 2);
  EXPECT_DOUBLE_EQ(results.superposition[0].interaction_w, -10);
  EXPECT_DOUBLE_EQ(results.superposition[0].margin_w, 3.5);
  EXPECT_EQ(results.superposition[0].verdict, Verdict::not_additive);
  EXPECT_EQ(results.superposition[1].baseline, "awake");
  EXPECT_EQ(results.superposition[1].verdict, Verdict::additive);
}

TEST_F(Blocks, ThreeLoadsCountTheBaselineTwice) {
  const Results results = analyse_watts({{"idle", 40}, {"a", 50}, {"b", 60}, {"c", 41}, {"a+b+c", 71.5}});
  EXPECT_DOUBLE_EQ(results.superposition.at(0).predicted_w, 71);
  EXPECT_DOUBLE_EQ(results.superposition.at(0).interaction_w, 0.5);
  EXPECT_TRUE(results.superposition.at(0).trivial);
}

TEST_F(Blocks, StuckReadingsGiveNoFalseVerdict) {
  const Results results = analyse_watts({{"idle", 3}, {"a", 4}, {"b", 4}, {"a+b", 5}}, 0);
  EXPECT_EQ(results.superposition.at(0).verdict, Verdict::inconclusive);
  EXPECT_DOUBLE_EQ(results.superposition.at(0).interval.value().high, 2);
  EXPECT_DOUBLE_EQ(results.superposition.at(0).margin_w, 1);
  EXPECT_THAT(test::warning_codes(to_json(results)), Contains("readings_stuck"));
}

TEST_F(Blocks, BlocksThatAgreeExactlyGiveNoIntervalOfZeroWidth) {
  const auto width_w = [](const std::optional<Interval>& range) { return range.value().high - range->low; };
  // With drift the means differ between blocks, and only their differences agree.
  for (const double drift : {0, 1}) {
    drift_w = drift;
    const Results results = analyse_watts({{"idle", 40}, {"a", 50}, {"b", 60}, {"a+b", 72}}, 1);
    EXPECT_GE(width_w(results.find("idle")->interval), 1);
    EXPECT_GE(width_w(results.find("a")->rise_interval), 2);
    EXPECT_GE(width_w(results.superposition.at(0).interval), 4);
    EXPECT_EQ(results.superposition.at(0).verdict, Verdict::inconclusive);
    EXPECT_FALSE(results.superposition.at(0).needs_finer_meter);
    EXPECT_GE(width_w(compare(results, results).profile.at(1).rise.value().interval), 4);
  }
}

TEST_F(Blocks, EachChannelOfAStuckSumIsRoundedByItself) {
  // Two supplies, each truly at 20.49, 23.51, 23.51 and 26.49 W.
  campaign.channel.keys = {"P4", "P5"};
  EXPECT_EQ(analyse_watts({{"idle", 40}, {"a", 48}, {"b", 48}, {"a+b", 52}}, 0).superposition.at(0).verdict,
            Verdict::inconclusive);
}

TEST_F(Blocks, LostWorkIsFlagged) {
  reports["a"] = {{.load = "a", .work = 400, .elapsed = 4s}};
  reports["b"] = {{.load = "b", .work = 400, .elapsed = 4s}};
  reports["a+b"] = {{.load = "a", .work = 320, .elapsed = 4s}, {.load = "b", .work = 398, .elapsed = 4s}};
  const Results results = analyse_watts({{"idle", 40}, {"a", 50}, {"b", 60}, {"a+b", 68}});
  ASSERT_EQ(results.superposition.at(0).lost_work.size(), 1);
  EXPECT_NEAR(results.superposition.at(0).lost_work[0].share, 0.2, 1e-9);
  const Json lost = test::warning_of(to_json(results), "lost_work");
  EXPECT_EQ(lost.at("load"), "a");
  EXPECT_NEAR(lost.at("lost_share"), 0.2, 0.005);
}

TEST_F(Blocks, ARiseBelowTheMetersStepIsInconclusive) {
  // Whole watts, which wobble enough not to be stuck.
  const Results results = analyse_watts({{"idle", 40}, {"a", 80}, {"b", 40}, {"a+b", 80}}, 1);
  EXPECT_EQ(results.superposition.at(0).verdict, Verdict::inconclusive);
  EXPECT_TRUE(results.superposition.at(0).needs_finer_meter);
}

TEST_F(Blocks, DriftIsReportedAndLeavesTheRisesAlone) {
  drift_w = 1;
  const Results results = analyse_watts({{"idle", 40}, {"a", 50}});
  EXPECT_NEAR(results.drift.value().value, 3, 1e-9);
  EXPECT_NEAR(results.find("a")->rise_interval.value().high, 10 + results.resolution_w, 1e-9);
  EXPECT_NEAR(test::warning_of(to_json(results), "drift").at("drift_w"), 3, 0.05);
}

TEST_F(Blocks, ALoadsOwnUseOfTheCpuIsReadFromTheCpusCurve) {
  for (const auto& [load, cores] :
       std::map<std::string, double>{{"cpu@25%", 1}, {"cpu@50%", 2}, {"memory", 1.5}}) {
    reports[load] = {{.load = load, .work = 1, .elapsed = 4s, .cpu_time = cores * 4s}};
  }
  Results results = analyse_watts({{"idle", 40}, {"cpu@25%", 60}, {"cpu@50%", 70}, {"memory", 75}});
  split_watts(results, {}, {});
  EXPECT_NEAR(results.find("memory")->cpu_share_w.value(), 25, 1e-9);
  EXPECT_FALSE(results.find("cpu@25%")->cpu_share_w);
}

TEST_F(Blocks, UnfinishedBlocksStayOut) {
  campaign.finished_blocks = 1;
  const Results results = analyse_watts({{"idle", 40}, {"a", 50}});
  EXPECT_EQ(results.blocks, 1);
  EXPECT_FALSE(results.profile.at(0).interval);
}

TEST_F(Blocks, AChannelThatDoesNotRespondIsNamed) {
  EXPECT_THAT(test::warning_codes(to_json(analyse_watts({{"idle", 40}, {"a", 40}}))),
              Contains("no_response"));
}

}  // namespace
}  // namespace wattbench
