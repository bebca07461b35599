// What is computed from the results of an adaptive campaign. Every figure here is written by hand.
#include <gmock/gmock.h>

#include <cmath>
#include <string>

#include "analysis/meter/curves.hpp"
#include "analysis/stats/statistics.hpp"
#include "analysis/superposition/comparison.hpp"
#include "analysis/superposition/prediction.hpp"
#include "analysis/superposition/superposition.hpp"
#include "workloads/loads/catalogue.hpp"

namespace wattbench::test {
namespace {

class AdaptiveResults : public testing::Test {
 protected:
  /// Adds a condition that ran in the first `blocks` blocks, while the machine drifted by `drift_w` in each.
  void add(const std::string& condition, double rise_w, int blocks) {
    ProfileRow row{.condition = condition, .loads = recognise_condition(condition).loads, .rise_w = rise_w};
    for (int block = 1; block <= blocks; ++block) {
      row.block_w[block] = 40 + rise_w + drift_w * block;
    }
    row.watts = mean_of(row.block_w);
    results.profile.push_back(row);
  }

  /// Waking costs 4 W, and the work of `awake` 2 W more.
  void add_pair_that_wakes() {
    add("idle", 0, 3);
    add("awake", 6, 3);
    results.profile.back().own_work_w = 2;
    add("cpu", 34, 3);
    add("disk", 14, 3);
    add("cpu+disk", 44, 3);
    results.superposition = superposition_of(results);
  }

  double drift_w = 0.5;
  Results results{
      .campaign = {.is_adaptive = true, .discounts_awake_work = true}, .blocks = 19, .resolution_w = 0.01};
};

TEST_F(AdaptiveResults, PredictionsTakeNoDriftForAnInteraction) {
  add("idle", 0, 19);
  add("cpu@50%", 30, 19);
  add("disk@50%", 10, 19);
  add("cpu@50%+disk@50%", 40, 3);
  const Prediction prediction = MixPredictor(results).predict(recognise_condition("cpu@100%+disk@100%"));
  // The pair's mean lies 4 W below the sum of the other means, which would be 16 W at twice the levels.
  EXPECT_NEAR(prediction.watts, 45 + 60 + 20, 0.01);
  // Only the pair's three blocks give a prediction. They spread by 0.5 W, and t is 4.303.
  EXPECT_NEAR(prediction.interval.value().high - prediction.watts, 4.303 * 0.5 / std::sqrt(3), 0.01);
}

TEST_F(AdaptiveResults, PredictionsAndComparisonsIncludeTheErrorOfTheCreep) {
  add("idle", 0, 3);
  add("cpu@50%", 30, 3);
  const Results exact = results;
  results.profile.front().creep_error_w = -1;
  results.profile.back().creep_error_w = 3;

  const auto predicted_reach_w = [](const Results& from) {
    const Prediction prediction = MixPredictor(from).predict(recognise_condition("cpu@100%"));
    return prediction.interval.value().high - prediction.watts;
  };
  EXPECT_NEAR(predicted_reach_w(results), std::hypot(predicted_reach_w(exact), 7), 0.01);

  const Comparison::Condition plain = compare(exact, exact).profile.at(1);
  const Comparison::Condition widened = compare(results, exact).profile.at(1);
  EXPECT_NEAR(widened.watts.interval.value().high, std::hypot(plain.watts.interval.value().high, 3), 1e-6);
  EXPECT_NEAR(widened.rise.value().interval.value().high, 4, 0.01);
}

TEST_F(AdaptiveResults, HaveTheInteractionsOfAnOlderCampaignOnTheSameMachine) {
  add_pair_that_wakes();
  Results older = results;
  older.campaign.discounts_awake_work = false;
  older.profile.at(1).own_work_w = 0;
  older.superposition = superposition_of(older);
  ASSERT_NEAR(older.superposition.at(1).interaction_w - results.superposition.at(1).interaction_w, 2, 1e-9);
  EXPECT_NEAR(compare(results, older).superposition.at(1).watts.value, 0, 1e-9);
  EXPECT_NEAR(compare(older, results).superposition.at(1).watts.value, 0, 1e-9);
  EXPECT_NEAR(compare(results, results).superposition.at(1).watts.value, 0, 1e-9);
}

TEST_F(AdaptiveResults, DiscountTheWorkOfAwakeInTheWattsBehindTheSupply) {
  add_pair_that_wakes();
  judge_behind_supply(results, {.c0_w = 5, .c1 = 1.25});
  EXPECT_NEAR(results.superposition.at(1).behind_supply.value().interaction_w, 0, 1e-6);
}

}  // namespace
}  // namespace wattbench::test
