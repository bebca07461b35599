#include <gmock/gmock.h>

#include "tests/support/simulation/simulated_machine.hpp"
#include "tests/support/warnings.hpp"

namespace wattbench::test {
namespace {

using testing::Contains;
using testing::HasSubstr;

MachineModel two_loads(const std::string& second, double rise_w) {
  return {.rises_w = {{"cpu", 32}, {second, rise_w}}, .drifts = false};
}

SimulatedPlan blocks(int count) { return {.rule = {.last_block = count}, .awaits_rest = true}; }

std::ptrdiff_t phases_that_are(const SimulatedMachine& machine, PhaseStatus status) {
  return std::ranges::count(machine.phases, status, &Phase::status);
}

TEST(Runner, AlignmentRemovesTheBiasOfPlainMeans) {
  const Results results = SimulatedMachine(two_loads("gpu", 60), 1).run(blocks(12));
  const ProfileRow& both = results.profile.back();
  EXPECT_NEAR(both.watts, 45 + 32 + 60, 0.4);
  EXPECT_LT(both.whole_phase_w, both.watts - 1);
  EXPECT_EQ(results.superposition.at(0).verdict, Verdict::additive);
}

TEST(Runner, WaitsForAGpuToFallAsleep) {
  MachineModel model = two_loads("gpu", 60);
  model.gpu_tail = 3s;
  const Results results = SimulatedMachine(model, 2).run(blocks(8));
  EXPECT_NEAR(results.profile.at(0).watts, 45, 0.5);
  EXPECT_NEAR(results.profile.at(1).watts, 45 + 32, 0.5);
}

TEST(Runner, ASilentMeterFailsThePhaseWhichRunsAgain) {
  MachineModel model = two_loads("disk", 12);
  model.silence = {Instant(21s), Instant(24s)};
  SimulatedMachine machine(model, 3);
  const Results results = machine.run(blocks(4));
  EXPECT_EQ(phases_that_are(machine, PhaseStatus::failed), 1);
  EXPECT_EQ(results.phases.size(), 16);
  EXPECT_THAT(warning_of(to_json(results), "phase_failed").value("reason", ""), HasSubstr("silent"));
}

TEST(Runner, AFrozenMeterEndsTheCampaignAndSpoilsNoFigure) {
  MachineModel model = two_loads("disk", 12);
  model.noise_w = 10;
  model.freezes_at = Instant(495s);
  SimulatedMachine machine(model, 3);
  EXPECT_THAT([&] { machine.run({.rule = {.last_block = 8}, .phase = 30s}); },
              testing::ThrowsMessage<Failure>(HasSubstr("frozen")));
  const Results results = machine.results();
  EXPECT_EQ(results.blocks, 4);
  EXPECT_NEAR(results.profile.at(0).watts, 45, 4);
}

TEST(Runner, GivesUpAfterThreeAttempts) {
  MachineModel model = two_loads("disk", 12);
  model.disk_deaths = 2;
  EXPECT_EQ(SimulatedMachine(model, 4).run(blocks(2)).blocks, 2);

  model.disk_deaths = 3;
  SimulatedMachine hopeless(model, 4);
  EXPECT_THAT([&] { hopeless.run(blocks(2)); },
              testing::ThrowsMessage<Failure>(HasSubstr("failed 3 times in block 1: disk died")));
  EXPECT_TRUE(hopeless.results().profile.empty());
}

TEST(Runner, AStopKeepsTheFinishedBlocks) {
  MachineModel model = two_loads("disk", 12);
  model.stop_at = Instant(45s);
  SimulatedMachine machine(model, 5);
  EXPECT_THROW(machine.run(blocks(6)), Stopped);
  EXPECT_EQ(machine.phases.back().status, PhaseStatus::interrupted);
  EXPECT_EQ(machine.results().blocks, 2);
}

TEST(Runner, ADisturbedPhaseIsRepeatedOnceAndBothAttemptsAreKept) {
  MachineModel model = two_loads("disk", 12);
  model.intruder = {Instant(1s), Instant(3s)};
  SimulatedMachine brief(model, 6);
  EXPECT_NEAR(brief.run({.rule = {.last_block = 1}}).superposition.at(0).interaction_w, 0, 3);
  EXPECT_EQ(brief.phases.at(0).status, PhaseStatus::disturbed);
  EXPECT_EQ(brief.phases.at(1).attempt, 2);
  EXPECT_THAT(brief.warnings, testing::IsEmpty());

  model.intruder.end = Instant(7s);
  SimulatedMachine lasting(model, 6);
  lasting.run({.rule = {.last_block = 1}});
  EXPECT_EQ(phases_that_are(lasting, PhaseStatus::disturbed), 1);
  ASSERT_THAT(lasting.warnings, testing::ElementsAre(testing::Field(&Warning::code, WarningCode::disturbed)));
  EXPECT_EQ(lasting.warnings[0].values.at("attempt_count"), Warning::Value(2));

  SimulatedMachine unrepeated(model, 6);
  unrepeated.run({.rule = {.last_block = 1}, .repeat_disturbed = false});
  EXPECT_EQ(unrepeated.phases.size(), 4);
  EXPECT_THAT(unrepeated.warnings, Contains(testing::Field(&Warning::code, WarningCode::disturbed)));
}

TEST(Stopping, EndsAtTheFirstLookThatDecidesOrWhenTheBudgetIsSpent) {
  const Results clear =
      SimulatedMachine(two_loads("gpu", 160), 7).run({.rule = {StoppingRule::Kind::until_decided, 30}});
  EXPECT_EQ(clear.blocks, 5);
  EXPECT_DOUBLE_EQ(clear.campaign.alpha, 0.01 / 25);

  MachineModel noisy = two_loads("disk", 5);
  noisy.noise_w = 5;
  SimulatedMachine machine(noisy, 7);
  const Results spent = machine.run({.rule = {StoppingRule::Kind::until_decided, 30, 2min}});
  EXPECT_EQ(spent.blocks, 7);
  EXPECT_LE(machine.now(), Instant(2min));
  EXPECT_DOUBLE_EQ(spent.campaign.alpha, 0.04);
  EXPECT_EQ(spent.superposition.at(0).verdict, Verdict::inconclusive);
}

TEST(Stopping, TheBlocksThatAnInconclusiveVerdictAsksForUsuallySettleIt) {
  MachineModel model = two_loads("disk", 5);
  model.noise_w = 1.5;
  int asked = 0;
  int settled = 0;
  for (std::uint32_t seed = 0; seed < 60; ++seed) {
    SimulatedMachine machine(model, seed);
    if (const int more = blocks_to_add(machine.run({.rule = {.last_block = 6}}), 100); more > 0) {
      ++asked;
      settled += is_decided(machine.run({.rule = {StoppingRule::Kind::added, 6 + more}})) ? 1 : 0;
    }
  }
  EXPECT_GE(asked, 20);
  EXPECT_GE(settled, asked * 2 / 3);
}

}  // namespace
}  // namespace wattbench::test
