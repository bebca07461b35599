#include <gmock/gmock.h>

#include <vector>

#include "tests/support/simulation/simulated_tasks.hpp"

namespace wattbench::test {
namespace {

std::vector<std::size_t> runs_of_each_task(const SimulatedTaskCampaign& campaign) {
  std::vector<std::size_t> runs(campaign.results.work.tasks.size());
  std::ranges::transform(campaign.results.work.tasks, runs.begin(), &TaskRow::runs);
  return runs;
}

TEST(TaskStopping, AClearOrPreciseComparisonEndsAfterThreeRuns) {
  for (const double seconds : {3.0, 9.0}) {
    const double spread = seconds > 3 ? 0.03 : 0.0005;
    const auto campaign = simulate_tasks({{{"a"}, 3, spread}, {{"b", "a"}, seconds, spread}}, {}, false, 1);
    EXPECT_THAT(runs_of_each_task(campaign), testing::ElementsAre(3, 3));
    EXPECT_THAT(campaign.notices, testing::IsEmpty());
  }
}

TEST(TaskStopping, OnlyTheGroupInDoubtRunsOnAndItsTiedLeadersCount) {
  const auto campaign =
      simulate_tasks({{{"a"}}, {{"b", "a"}, 9}, {{"c"}, 30}, {{"d", "c"}, 3, 0.15}, {{"e", "c"}, 3, 0.15}},
                     {.most_blocks = 8}, true, 1);
  EXPECT_THAT(runs_of_each_task(campaign), testing::ElementsAre(3, 3, 8, 8, 8));
  EXPECT_EQ(campaign.results.profile.at(0).runs, 8);
  EXPECT_THAT(campaign.notices, testing::ElementsAre(testing::HasSubstr("limit of 8 runs")));
}

TEST(TaskStopping, TheBudgetEndsACampaignButNotBeforeThreeRuns) {
  const std::vector<SimulatedTask> tied{{{"a"}, 60, 0.1}, {{"b", "a"}, 60, 0.1}};
  const auto campaign = simulate_tasks(tied, {.budget = 13min}, false, 1);
  EXPECT_THAT(runs_of_each_task(campaign), testing::ElementsAre(6, 6));
  EXPECT_THAT(campaign.notices, testing::ElementsAre(testing::HasSubstr("limit of 13 min")));
  EXPECT_THAT(runs_of_each_task(simulate_tasks(tied, {.budget = 1s}, false, 1)), testing::ElementsAre(3, 3));
}

TEST(TaskStopping, ATaskThatKeepsFailingDoesNotProlongTheOthers) {
  const auto campaign =
      simulate_tasks({{{"a"}}, {{"b", "a"}, 9}, {.name = {"c", "a"}, .fails_from_block = 2}}, {}, false, 1);
  EXPECT_THAT(runs_of_each_task(campaign), testing::ElementsAre(3, 3, 1));
  EXPECT_THAT(campaign.notices, testing::IsEmpty());
}

TEST(TaskStopping, AGivenNumberOfRunsIsExactAndHasPlainIntervals) {
  const auto campaign = simulate_tasks({{{"a"}}, {{"b", "a"}, 9}}, {.blocks = 7}, true, 1);
  EXPECT_THAT(runs_of_each_task(campaign), testing::ElementsAre(7, 7));
  EXPECT_EQ(campaign.results.campaign.alpha, 0.05);
}

// Plain 95 % intervals would hold the true value in about 90 % of these campaigns.
TEST(TaskStopping, IntervalsHoldAndEqualTasksSeldomDiffer) {
  const auto equal = study_stopping({.ratio = 1, .spread = 0.015}, 600);
  EXPECT_LE(equal.at("differs"), 0.065);
  EXPECT_GE(equal.at("mean_covered"), 0.935);
  const auto unequal = study_stopping({.ratio = 1.09, .has_meter = true}, 150);
  EXPECT_GE(unequal.at("ratio_covered"), 0.92);
  EXPECT_GE(unequal.at("differs"), 0.95);
}

}  // namespace
}  // namespace wattbench::test
