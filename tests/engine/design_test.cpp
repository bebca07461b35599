#include <gmock/gmock.h>

#include <algorithm>
#include <iterator>

#include "engine/design/adaptive_blocks.hpp"
#include "engine/design/designer.hpp"
#include "engine/design/standard_plans.hpp"

namespace wattbench::test {
namespace {

LoadSpecs parsed_loads(const std::vector<std::string>& names) {
  LoadSpecs loads;
  std::ranges::transform(names, std::back_inserter(loads), parse_load);
  return loads;
}

std::vector<std::string> condition_names(const std::vector<Condition>& conditions) {
  std::vector<std::string> names;
  std::ranges::transform(conditions, std::back_inserter(names), &Condition::name);
  return names;
}

TEST(Budget, CapsTheBlocksAndRefusesOneThatCouldDecideNothing) {
  Plan plan{.loads = parsed_loads({"cpu", "disk"}), .phase = 10s};
  const MeterTiming meter{.period = 500ms, .window = 500ms};
  EXPECT_EQ(blocks_within_budget(plan, meter), 60);
  // Ten complete blocks fit. After the third, a block may lack one of the five conditions.
  plan.budget = 10min;
  EXPECT_EQ(blocks_within_budget(plan, meter), 11);
  plan.budget = 1min;
  EXPECT_THAT([&] { blocks_within_budget(plan, meter); },
              testing::ThrowsMessage<InputError>(testing::HasSubstr("2 blocks of 5 conditions need 117 s")));
}

TEST(NamedPlans, KeepTheirLoadsAndLevels) {
  Plan standard{.name = versioned_plan_name("standard").value(), .loads = parsed_loads({"cpu", "disk:nvme"})};
  Plan equal{.name = versioned_plan_name("equal-work-1").value(),
             .loads = parsed_loads({"cpu", "net.loopback"})};
  // The second time is that of a resumed campaign, whose stored plan is laid out already.
  for (int time = 0; time < 2; ++time) {
    lay_out_named_plan(standard);
    lay_out_named_plan(equal);
    EXPECT_THAT(load_names(standard.loads),
                testing::ElementsAre("cpu@25%", "cpu@50%", "cpu@75%", "cpu@100%", "disk:nvme@25%",
                                     "disk:nvme@50%", "disk:nvme@75%", "disk:nvme@100%"));
    EXPECT_THAT(*standard.combinations, testing::ElementsAre("cpu@25%+disk:nvme@25%"));
    EXPECT_EQ(equal.loads.at(3).name, "cpu.fma@10GFLOP/s");
    EXPECT_THAT(*equal.combinations, testing::ElementsAre("cpu.fma@5GFLOP/s+net.loopback@200Mbit/s"));
  }
  EXPECT_FALSE(versioned_plan_name("standard-2"));
}

TEST(Plan, CannotSetRunStateButAStoredPlanOfFormat1MayHoldIt) {
  const std::string json = R"({"loads": ["cpu"], "blocks": 7, "extended": true})";
  Plan plan;
  EXPECT_THAT([&] { apply_plan_settings(parse_json_settings(json, "plan.json"), plan, "/"); },
              testing::ThrowsMessage<InputError>(testing::HasSubstr("extended")));
  EXPECT_EQ(stored_plan({.plan = json}).blocks, 7);
}

TEST(Planner, EachBlockIsCompleteAndItsOrderComesFromTheSeed) {
  const auto conditions = conditions_of({.loads = parsed_loads({"cpu", "gpu.compute", "gpu.memory"})});
  EXPECT_THAT(condition_names(conditions),
              testing::ElementsAre("idle", "awake", "awake.gpu", "cpu", "gpu.compute", "gpu.memory",
                                   "cpu+gpu.compute", "cpu+gpu.memory", "gpu.compute+gpu.memory"));
  const auto next_order = [](Planner& planner) {
    return condition_names(planner.next_block({}).value().conditions);
  };
  CompleteBlocks whole({conditions, 9, {.last_block = 2}});
  const auto first = next_order(whole);
  const auto second = next_order(whole);
  EXPECT_FALSE(whole.next_block({}));
  EXPECT_THAT(second, testing::UnorderedElementsAreArray(condition_names(conditions)));
  EXPECT_NE(first, second);
  CompleteBlocks resumed({conditions, 9, {.last_block = 2}}, 1);
  EXPECT_EQ(next_order(resumed), second);
  CompleteBlocks reseeded({conditions, 10, {.last_block = 2}}, 1);
  EXPECT_NE(next_order(reseeded), second);
}

TEST(Planner, OneLoadOnAGpuGetsItsWakingBaseline) {
  EXPECT_THAT(condition_names(conditions_of({.loads = parsed_loads({"gpu:1"})})),
              testing::ElementsAre("idle", "awake", "awake.gpu:1", "gpu:1"));
}

TEST(Planner, FromTheThirdBlockOnRunsOnlyWhatAnOpenVerdictNeeds) {
  const auto conditions = conditions_of({.loads = parsed_loads({"cpu", "disk", "memory"})});
  const StoppingRule rule{StoppingRule::Kind::until_decided, 60};
  AdaptiveBlocks planner({conditions, 1, rule}, 0, [](const Block& /*block*/) { return true; });
  int blocks = 0;
  std::vector<int> analysed_after;
  const auto estimates = [&] {
    analysed_after.push_back(blocks);
    Results results{
        .superposition = {{.condition = "cpu+disk", .baseline = "idle", .verdict = Verdict::additive},
                          {.condition = "cpu+disk",
                           .baseline = "awake",
                           .verdict = blocks < 5 ? Verdict::inconclusive : Verdict::additive}}};
    for (const Condition& condition : conditions) {
      results.profile.push_back(
          {.condition = condition.name, .loads = condition.loads, .block_w = {{1, 0}, {2, 0}, {3, 0}}});
    }
    return results;
  };
  while (const auto block = planner.next_block(estimates)) {
    EXPECT_THAT(condition_names(block->conditions),
                testing::UnorderedElementsAreArray(
                    blocks < 3 ? condition_names(conditions)
                               : std::vector<std::string>{"awake", "cpu", "disk", "cpu+disk"}));
    EXPECT_NEAR(planner.end_block(++blocks * 1min), 0.0061, 0.0001);
  }
  EXPECT_THAT(analysed_after, testing::ElementsAre(3, 4, 5));
}

}  // namespace
}  // namespace wattbench::test
