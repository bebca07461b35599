// Runs default campaigns, calibration included, on a simulated BMC that is read through the real poller.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <random>

#include "analysis/meter/screening.hpp"
#include "analysis/meter/timing_fit.hpp"
#include "analysis/phases/analysis.hpp"
#include "engine/calibration/load_pattern.hpp"
#include "engine/session/campaign_run.hpp"
#include "firmware-bridge/decoders/polled/poller.hpp"
#include "tests/support/listed_channel.hpp"
#include "tests/support/simulation/simulated_machine.hpp"
#include "workloads/loads/catalogue.hpp"

namespace wattbench::test {
namespace {

/// Shows a runner only what the poller makes of a simulated machine's meter.
class PolledBench final : public Bench, private FrameSink {
 public:
  PolledBench(SimulatedMachine& machine, Instant first_poll) : machine_(machine), next_poll_(first_poll) {
    poller_.describe({.channels = {{.key = polled_power_key, .is_main = true}}, .assumed_refresh = 5s});
  }

  [[nodiscard]] const Refresh& refresh() const { return refresh_; }
  const std::vector<Reading>& readings() {
    poll_until_now();
    return readings_;
  }

  [[nodiscard]] Instant now() const override { return machine_.now(); }
  void wait_until(Instant time) override {
    machine_.wait_until(time);
    poll_until_now();
  }
  bool await_reading(Instant after, Instant deadline) override {
    const auto has_come = [&] { return !readings().empty() && readings_.back().reported > after; };
    while (!has_come() && now() < deadline) {
      wait_until(std::min(deadline, next_poll_ + reply_time));
    }
    return has_come();
  }
  std::vector<Reading> readings_since(Instant time) override {
    poll_until_now();
    return {std::ranges::lower_bound(readings_, time, {}, &Reading::reported), readings_.end()};
  }
  [[nodiscard]] std::optional<std::string> outage_since(Instant /*time*/) const override {
    return std::nullopt;
  }
  void begin_watch() override { machine_.begin_watch(); }
  Surroundings end_watch() override { return machine_.end_watch(); }

 private:
  static constexpr Nanoseconds reply_time = 80ms;

  void accept(Frame frame) override {
    readings_.push_back({frame.arrived, frame.samples.front().value, true});
  }
  void state_refresh(Refresh refresh) override { refresh_ = refresh; }

  void poll_until_now() {
    while (next_poll_ + reply_time <= now()) {
      const TimeSpan poll{next_poll_, next_poll_ + reply_time};
      const auto& shown = machine_.readings();
      const auto next = std::ranges::upper_bound(shown, poll.start + reply_time / 2, {}, &Reading::reported);
      poller_.add(poll, {{.samples = {{polled_power_key, std::prev(next)->value}}}}, *this);
      next_poll_ = poller_.next_poll(poll.start, poll.end);
    }
  }

  SimulatedMachine& machine_;
  Poller poller_{{}};
  Instant next_poll_;
  Refresh refresh_;
  std::vector<Reading> readings_;
};

class BmcCampaign final : private PhaseLog {
 public:
  BmcCampaign(const MachineModel& model, std::uint32_t seed)
      : seed_(seed), machine_(model, seed), bench_(machine_, Instant(10s + seed * 137ms % 5s)) {}

  Results run(const std::string& loads) {
    bench_.await_reading(Instant(), Instant::max());
    meter_.channel = {"simulated", {polled_power_key}};
    meter_.resting_w = bench_.readings().back().value;
    calibrate();
    Plan plan;
    apply_plan_settings(
        parse_json_settings(fmt::format(R"({{"loads": "{}", "seed": {}}})", loads, seed_), "the plan"), plan,
        "/");
    CampaignRun run(
        plan, {}, [this](const LoadSpec& load, const Site& /*site*/) { return machine_.make_driver(load); });
    run.settle_design(campaign_, meter_.timing, {}, [](const std::string& /*notice*/) {}, {});
    campaign_.channel = meter_.channel;
    run.measure(campaign_, meter_, 0s, 0, bench_, *this);
    return verdicts();
  }

  [[nodiscard]] Nanoseconds elapsed() const { return machine_.now().time_since_epoch(); }

 private:
  /// As in `wattbench run`, the load first goes on and off until the refresh shows. The timing is then fitted
  /// to the shortest pattern that `run` accepts.
  void calibrate() {
    const LoadSpec pattern = parse_load(cpu_pattern_load);
    const auto driver = machine_.make_driver(pattern);
    const auto load = driver->prepare({.size = driver->size(pattern.level, {})});
    load->start();
    for (std::uint32_t round = 1; !bench_.refresh().is_found && round <= 5; ++round) {
      switch_at_random(*load, bench_, 3s, 20s, seed_ + 1000 * round);
    }
    const Nanoseconds period = bench_.refresh().period;
    const std::vector<Instant> switches =
        switch_at_random(*load, bench_, period, quick_pattern_duration(period), seed_);
    const MeterTiming assumed = timing_for({polled_power_key, "W"}, period, {});
    const TimingFit fit = fit_to_switches(
        switches, sound_readings(bench_.readings_since(switches.front() + assumed.window), assumed), assumed);
    EXPECT_TRUE(fit.responds) << "seed " << seed_;
    meter_.timing = fit.applied_to(assumed);
  }

  void phase_begins(Phase& /*phase*/) override { machine_.begin_phase(); }
  void phase_ended(Phase& phase) override { phases_.emplace_back(phase).id = phase.id = ++last_phase_id_; }
  void set_aside_block(int block) override {
    std::erase_if(phases_, [block](const Phase& phase) { return phase.block == block; });
  }
  void block_ended(int block, double alpha) override {
    campaign_.finished_blocks = block;
    campaign_.alpha = alpha;
  }
  Results verdicts() override {
    ListedChannel channel(meter_.timing, [this](const Phase& /*phase*/) -> const std::vector<Reading>& {
      return bench_.readings();
    });
    return analyse(campaign_, phases_, channel);
  }
  void warn(const Warning& /*warning*/) override {}

  std::uint32_t seed_;
  SimulatedMachine machine_;
  PolledBench bench_;
  Meter meter_;
  Campaign campaign_;
  std::vector<Phase> phases_;
  std::int64_t last_phase_id_ = 0;
};

struct BmcCase {
  const char* loads;
  double noise_w;
};

class SimulatedBmc : public testing::TestWithParam<BmcCase> {};

TEST_P(SimulatedBmc, ThePlantedRisesLieWithinTheirIntervals) {
  const std::map<std::string, double> planted_w{{"cpu", 32}, {"memory", 12}, {"disk", 5}, {"gpu", 60}};
  constexpr std::uint32_t campaigns = 40;
  int rises = 0;
  int held = 0;
  int wrong_verdicts = 0;
  double width_w = 0;
  Seconds elapsed{};
  for (std::uint32_t seed = 1; seed <= campaigns; ++seed) {
    MachineModel model{.meter = {.period = 5s, .window = 5s, .lag = 3s, .step_w = 8}, .drifts = false};
    // The idle power takes every place between two steps.
    model.power.idle_w = 96 + 8.0 * seed / campaigns;
    model.power.noise_w = GetParam().noise_w;
    BmcCampaign campaign(model, seed);
    const Results results = campaign.run(GetParam().loads);
    elapsed += campaign.elapsed();
    EXPECT_NEAR(to_seconds(results.meter.period), 5, 0.25) << "seed " << seed;
    EXPECT_EQ(results.resolution_w, 8) << "seed " << seed;
    wrong_verdicts += static_cast<int>(
        std::ranges::count(results.superposition, Verdict::not_additive, &SuperpositionRow::verdict));
    for (const ProfileRow& row : results.profile) {
      if (row.loads.size() == 1 && planted_w.contains(row.loads.front().component)) {
        const Interval interval = row.rise_interval.value();
        ++rises;
        held += interval.contains(planted_w.at(row.loads.front().component)) ? 1 : 0;
        width_w += interval.high - interval.low;
      }
    }
  }
  fmt::print(
      "{} of {} intervals held the rise; mean width {:.1f} W; {:.0f} min a campaign; {} wrong verdicts\n",
      held, rises, width_w / rises, elapsed.count() / 60 / campaigns, wrong_verdicts);
  ASSERT_GE(rises, campaigns);
  // At a true coverage of 95 %, fewer than this hold in about one run in a hundred.
  EXPECT_GE(held, 0.95 * rises - 2.6 * std::sqrt(0.95 * 0.05 * rises));
  EXPECT_LE(wrong_verdicts, 3);
}

INSTANTIATE_TEST_SUITE_P(Noise, SimulatedBmc,
                         testing::Values(BmcCase{"cpu,memory,disk,gpu", 0.3},
                                         BmcCase{"cpu,memory,disk,gpu", 1.2},
                                         BmcCase{"cpu,memory,disk,gpu", 4}, BmcCase{"cpu", 0.3},
                                         BmcCase{"cpu", 1.2}));

}  // namespace
}  // namespace wattbench::test
