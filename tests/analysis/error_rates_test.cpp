// A small, seeded part of benchmark-error-rates. The bounds allow three standard errors.
#include "tests/support/simulation/error_rates.hpp"

#include <gmock/gmock.h>

#include "analysis/stats/statistics.hpp"
#include "domain/campaign/enum_names.hpp"

namespace wattbench::test {
namespace {

TEST(ErrorRates, IntervalsCoverTheTruthAndVerdictsAtTheMarginAreRare) {
  const Rates rates = study_margin(200, noisy_desktop(), short_plan());
  EXPECT_NEAR(rates.at("covered"), 0.95, 0.02);
  EXPECT_LE(rates.at("false_additive"), 0.09);
  EXPECT_LE(rates.at("false_not_additive"), 0.02);
}

void expect_intervals_hold(const Rates& rates) {
  for (const char* intervals : {"covered", "covered_rises", "covered_watts"}) {
    EXPECT_NEAR(rates.at(intervals), 0.95, 0.04) << intervals;
  }
  EXPECT_EQ(rates.at("false_not_additive"), 0);
}

TEST(ErrorRates, TheDefaultPlanDecidesTheReferenceDesktopInMinutes) {
  for (const auto& [meter, most_minutes] : {std::pair{SimulatedMeter{}, 8.8}, {slow_meter, 38.5}}) {
    const Rates rates = study_nothing_planted(30, reference_desktop(meter), default_plan());
    EXPECT_GE(rates.at("all_additive"), 0.9);
    EXPECT_LE(rates.at("median_minutes"), most_minutes);
    expect_intervals_hold(rates);
  }
}

TEST(ErrorRates, IntervalsHoldTheSustainedWattsOfAHarderMachine) {
  const Rates rates = study_nothing_planted(30, harder_desktop(), default_plan());
  EXPECT_GT(rates.at("creep_found"), 0.99);
  expect_intervals_hold(rates);
}

TEST(ErrorRates, APairOnAGpuTakesTwoMinutes) {
  const Rates rates = study_gpu_card(30);
  EXPECT_GT(rates.at("right"), 0.99);
  EXPECT_LE(rates.at("median_minutes"), 2.1);
}

// A machine cools while it waits, so a longer wait before one condition would bias every interaction.
TEST(ErrorRates, TheWaitBeforeAPhaseDoesNotDependOnItsCondition) {
  SimulatedCampaign campaign({}, {{"blocks", 60}}, 1);
  campaign.run();
  std::vector<double> before_idle_s;
  std::vector<double> before_loads_s;
  for (std::size_t index = 1; index < campaign.phases.size(); ++index) {
    const Phase& previous = campaign.phases[index - 1];
    const Phase& phase = campaign.phases[index];
    // The time to prepare a load is left out, since the machine is not at rest then.
    const Instant start = phase.span.start - (phase.loads.empty() ? 0ms : 400ms);
    if (!previous.loads.empty()) {
      (phase.loads.empty() ? before_idle_s : before_loads_s).push_back(to_seconds(start - previous.span.end));
    }
  }
  EXPECT_NEAR(mean_by(before_idle_s, std::identity()), mean_by(before_loads_s, std::identity()), 0.5);
}

TEST(ErrorRates, ASteadySmallBoardGetsNoFalseVerdict) {
  EXPECT_EQ(study_small_board(60).at("any_verdict_false"), 0);
}

TEST(ErrorRates, APlantedCauseIsNamedFirstAndAnAbsentOneRarely) {
  for (std::size_t kind = 0; kind < names_of(CauseKind{}).size(); ++kind) {
    const Rates rates = study_cause(25, static_cast<CauseKind>(kind), default_plan());
    EXPECT_GE(rates.at("named_first"), 0.8) << names_of(CauseKind{}).at(kind);
    EXPECT_LE(rates.at("absent_named"), 0.12) << names_of(CauseKind{}).at(kind);
  }
}

TEST(Causes, WithoutAnAwakeBaselineWakingShowsAsTheSameShortfallInEveryPair) {
  const Results results = SimulatedCampaign({.waking_w = 8}, {{"phase", "4s"}, {"awake", false}}, 1).run();
  const Cause& cause = results.superposition.front().causes.at(0);
  EXPECT_EQ(cause.kind, CauseKind::waking);
  EXPECT_NEAR(cause.watts, -8, 1);
}

TEST(Causes, SeveralAreRankedByTheirWatts) {
  const Results results = SimulatedCampaign({.lost_share = 0.3, .waking_w = 5}, {{"blocks", 14}}, 1).run();
  const auto row = std::ranges::find(results.superposition, "cpu+memory", &SuperpositionRow::condition);
  ASSERT_EQ(row->causes.size(), 2);
  EXPECT_THAT(row->causes[0].evidence, testing::HasSubstr("cpu did 30 % less work"));
  EXPECT_NEAR(row->causes[0].watts, -9.6, 1);
  EXPECT_EQ(row->causes[1].kind, CauseKind::waking);
}

}  // namespace
}  // namespace wattbench::test
