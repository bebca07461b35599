#include "daemon/campaign/runner.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <random>
#include <set>

#include "analysis/analysis.hpp"
#include "core/condition.hpp"

namespace wattbench {
namespace {

using testing::HasSubstr;

constexpr MeterTiming meter{.period = 500ms, .window = 500ms, .lag = 30ms};
constexpr Nanoseconds tick = 10ms;

/// A simulated machine, meter and clock whose truth is known, around the real planner, runner and analysis.
class World final : public Bench, public LoadLauncher, public PhaseLog {
 public:
  explicit World(std::uint32_t seed) : seed_(seed), random_(seed) {}

  Results run(const std::vector<std::string>& loads, int blocks) {
    Planner planner(conditions_of({.loads = loads, .awake = false}), seed_, 1, blocks);
    run_blocks(planner, {.phase = 4s, .timing = meter, .resting_w = 45}, *this, *this, *this);
    return results();
  }

  Results results() {
    return analyse(campaign, phases, [this](const Phase& phase) {
      return PhaseReadings{meter, readings_since(phase.span.start)};
    });
  }

  [[nodiscard]] Instant now() const override { return now_; }

  void wait_until(Instant time) override {
    if (now_ >= stop_at) {
      throw Stopped();
    }
    while (now_ < time) {
      step();
    }
  }

  bool await_reading(Instant after, Instant deadline) override {
    const auto has_come = [&] { return !readings_.empty() && readings_.back().reported > after; };
    while (!has_come() && now_ < deadline) {
      step();
    }
    return has_come();
  }

  std::vector<Reading> readings_since(Instant time) override {
    const auto first = std::ranges::lower_bound(readings_, time, {}, &Reading::reported);
    return {first, std::ranges::lower_bound(readings_, time + 30s, {}, &Reading::reported)};
  }

  [[nodiscard]] std::optional<std::string> outage_since(Instant /*time*/) const override {
    return std::nullopt;
  }

  std::unique_ptr<Load> prepare(const std::string& load, std::uint32_t /*seed*/,
                                Nanoseconds /*duration*/) override {
    return std::make_unique<SimulatedLoad>(*this, load);
  }

  void phase_begins(Phase& /*phase*/) override { phase_offset_w_ = 0.15 * normal_(random_); }
  void phase_ended(Phase& phase) override { phases.push_back(phase); }
  void block_ended(int block) override { campaign.finished_blocks = block; }
  void warn(const std::string& /*warning*/) override {}

  std::map<std::string, double> rises_w{{"cpu", 32}, {"disk", 12}, {"gpu", 60}};
  double interaction_w = 0;
  /// A GPU keeps 40 W of its rise for this long after its load.
  Nanoseconds gpu_tail{};
  int deaths_left = 0;
  TimeSpan silence;
  Instant stop_at = Instant::max();
  Campaign campaign{.finished_blocks = 0};
  std::vector<Phase> phases;

 private:
  class SimulatedLoad final : public Load {
   public:
    SimulatedLoad(World& world, std::string name) : world_(world), name_(std::move(name)) {}
    ~SimulatedLoad() override { world_.running_.erase(name_); }

    void start() override { world_.running_.insert(name_); }
    void request_stop() override { world_.running_.erase(name_); }
    LoadReport finish() override {
      if (name_ == "disk" && world_.deaths_left-- > 0) {
        throw Failure("disk died");
      }
      return {.load = name_, .work = 1, .elapsed = 4s};
    }

   private:
    World& world_;
    std::string name_;
  };

  void step() {
    now_ += tick;
    double watts = 45 + phase_offset_w_ + (running_.size() == 2 ? interaction_w : 0);
    for (const std::string& load : running_) {
      watts += rises_w.at(load);
    }
    gpu_asleep_ = running_.contains("gpu") ? now_ + gpu_tail : gpu_asleep_;
    watts += !running_.contains("gpu") && now_ < gpu_asleep_ ? 40 : 0;
    window_sum_w_ += watts;
    const Nanoseconds place = now_.time_since_epoch() % meter.period;
    if (place == 0s) {
      lagging_w_ =
          std::round(std::exchange(window_sum_w_, 0) / (meter.period / tick) + 0.6 * normal_(random_));
    } else if (place == meter.lag && now_ > Instant(meter.period) && !silence.contains({now_, now_})) {
      readings_.push_back({now_, lagging_w_});
    }
  }

  std::uint32_t seed_;
  std::mt19937 random_;
  std::normal_distribution<double> normal_;
  Instant now_;
  Instant gpu_asleep_;
  std::set<std::string> running_;
  double phase_offset_w_ = 0;
  double window_sum_w_ = 0;
  double lagging_w_ = 0;
  std::vector<Reading> readings_;
};

TEST(Runner, IntervalsCoverTheTruthAndVerdictsAtTheMarginAreRare) {
  constexpr std::uint32_t campaigns = 400;
  int covered = 0;
  std::map<Verdict, int> verdicts;
  for (std::uint32_t seed = 0; seed < campaigns; ++seed) {
    World world(seed);
    world.interaction_w = 0.05 * (32 + 12);
    const SuperpositionRow row = world.run({"cpu", "disk"}, 6).superposition.at(0);
    covered +=
        row.interval.value().low_w < world.interaction_w && world.interaction_w < row.interval.value().high_w
            ? 1
            : 0;
    ++verdicts[row.verdict];
  }
  // Three standard errors about 95 % and 5 %.
  EXPECT_NEAR(covered, 380, 13);
  EXPECT_LE(verdicts[Verdict::additive], 33);
  EXPECT_LE(verdicts[Verdict::not_additive], 33);
}

TEST(Runner, AlignmentRemovesTheBiasOfPlainMeans) {
  const Results results = World(1).run({"cpu", "gpu"}, 12);
  const ProfileRow& both = results.profile.back();
  EXPECT_NEAR(both.watts, 45 + 32 + 60, 0.3);
  EXPECT_LT(both.whole_phase_w, both.watts - 1);
  EXPECT_EQ(results.superposition.at(0).verdict, Verdict::additive);
}

TEST(Runner, WaitsForAGpuToFallAsleep) {
  World world(2);
  world.gpu_tail = 3s;
  const Results results = world.run({"cpu", "gpu"}, 8);
  EXPECT_NEAR(results.profile.at(0).watts, 45, 0.4);
  EXPECT_NEAR(results.profile.at(1).watts, 45 + 32, 0.4);
}

TEST(Runner, ASilentMeterFailsThePhaseWhichRunsAgain) {
  World world(3);
  world.silence = {Instant(21s), Instant(24s)};
  const Results results = world.run({"cpu", "disk"}, 4);
  EXPECT_EQ(std::ranges::count(world.phases, PhaseStatus::failed, &Phase::status), 1);
  EXPECT_EQ(results.phases.size(), 16);
  EXPECT_THAT(results.warnings, testing::Contains(HasSubstr("silent")));
}

TEST(Runner, GivesUpAfterThreeAttempts) {
  World forgiving(4);
  forgiving.deaths_left = 2;
  EXPECT_EQ(forgiving.run({"disk"}, 2).blocks, 2);

  World hopeless(4);
  hopeless.deaths_left = 3;
  EXPECT_THAT([&] { hopeless.run({"disk"}, 2); },
              testing::ThrowsMessage<Failure>(HasSubstr("failed 3 times in block 1: disk died")));
  EXPECT_TRUE(hopeless.results().profile.empty());
}

TEST(Runner, AStopKeepsTheFinishedBlocks) {
  World world(5);
  world.stop_at = Instant(45s);
  EXPECT_THROW(world.run({"cpu", "disk"}, 6), Stopped);
  EXPECT_EQ(world.phases.back().status, PhaseStatus::interrupted);
  EXPECT_EQ(world.results().blocks, 2);
}

TEST(Planner, EachBlockIsCompleteAndItsOrderComesFromTheSeed) {
  const auto conditions = conditions_of({.loads = {"cpu", "gpu.compute", "gpu.memory"}});
  EXPECT_THAT(conditions,
              testing::ElementsAre("idle", "awake", "awake.gpu", "cpu", "gpu.compute", "gpu.memory",
                                   "cpu+gpu.compute", "cpu+gpu.memory", "gpu.compute+gpu.memory"));
  Planner whole(conditions, 9, 1, 2);
  const Block first = whole.next_block().value();
  const Block second = whole.next_block().value();
  EXPECT_FALSE(whole.next_block());
  EXPECT_THAT(second.conditions, testing::UnorderedElementsAreArray(conditions));
  EXPECT_NE(first.conditions, second.conditions);
  EXPECT_EQ(Planner(conditions, 9, 2, 2).next_block().value().conditions, second.conditions);
  EXPECT_NE(Planner(conditions, 10, 2, 2).next_block().value().conditions, second.conditions);
}

}  // namespace
}  // namespace wattbench
