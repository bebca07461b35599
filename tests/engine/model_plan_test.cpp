#include <gmock/gmock.h>

#include "engine/design/designer.hpp"
#include "engine/design/standard_plans.hpp"
#include "tests/support/simulation/simulated_campaign.hpp"
#include "workloads/loads/catalogue.hpp"

namespace wattbench::test {
namespace {

using testing::Contains;
using testing::Each;
using testing::HasSubstr;
using testing::IsSupersetOf;
using testing::Not;

Plan model_plan_of(const std::vector<std::string>& components) {
  Plan plan{.name = versioned_plan_name("model").value()};
  std::ranges::transform(components, std::back_inserter(plan.loads), parse_load);
  return plan;
}

TEST(ModelPlan, HasLevelsKindsAndMixesAndIsLaidOutOnlyOnce) {
  Plan plan = model_plan_of({"cpu", "disk:nvme", "gpu.compute:1", "gpu.memory:1"});
  lay_out_named_plan(plan);
  EXPECT_THAT(load_names(plan.loads), IsSupersetOf({"cpu@10%", "cpu@40%", "cpu@70%", "cpu@max", "cpu.fma@40%",
                                                    "disk.write:nvme@10%", "gpu.tensor:1@max"}));
  EXPECT_THAT(*plan.combinations,
              IsSupersetOf({"cpu@40%+disk:nvme@40%", "cpu@40%+gpu:1@40%", "gpu:1@40%+gpu.memory:1@40%"}));
  EXPECT_NO_THROW(check_design(plan));

  Plan stored = plan;
  lay_out_named_plan(stored);
  EXPECT_EQ(load_names(stored.loads), load_names(plan.loads));
  EXPECT_EQ(stored.combinations, plan.combinations);

  Plan with_level = model_plan_of({"cpu@40%"});
  EXPECT_THAT([&] { lay_out_named_plan(with_level); },
              testing::ThrowsMessage<InputError>(HasSubstr("sets the levels itself")));
}

TEST(ModelPlan, LeavesOutWhatCannotRunAndWhatTheMeterCannotSee) {
  SimulatedMachine machine({}, 1);
  Designer designer(model_plan_of({"cpu", "gpu"}), {}, [&](const LoadSpec& load, const Site& /*site*/) {
    if (load.kind == "tensor") {
      throw InputError("there are no tensor cores");
    }
    return machine.make_driver(load);
  });
  EXPECT_THAT(designer.omissions(),
              testing::ElementsAre("gpu.tensor is left out: there are no tensor cores."));
  EXPECT_THAT(*designer.plan().combinations, Each(Not(HasSubstr("tensor"))));
  EXPECT_THAT(load_names(designer.plan().loads), Contains("cpu@40%"));

  designer.suit_meter({.scope = MeterScope::gpu});
  const Design design = designer.resolve({.period = 100ms, .window = 1s}, std::nullopt,
                                         [](const std::string& /*notice*/) {}, {});
  EXPECT_THAT(design.conditions, Each(testing::Field(&Condition::name, Not(HasSubstr("cpu")))));
  EXPECT_THAT(design.conditions, Contains(testing::Field(&Condition::name, "awake.gpu")));
  EXPECT_FALSE(designer.loads().sizes().contains("cpu@40%"));
}

// The time is simulated. It leaves out calibration and the loads' trials, which take about two minutes.
TEST(ModelPlan, FitsItsBlocksIntoTheTimeThatItPromises) {
  for (const auto& [loads, limit] :
       {std::pair{"cpu,memory,disk,net.loopback,gpu", 12min}, {"cpu", 12min}, {"gpu", 6min}}) {
    SimulatedCampaign campaign({}, {{"plan", "model"}, {"loads", loads}}, 1);
    EXPECT_GE(campaign.run().blocks, 1) << loads;
    EXPECT_LE(campaign.elapsed(), limit) << loads;
  }
}

}  // namespace
}  // namespace wattbench::test
