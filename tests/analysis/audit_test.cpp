// Audits simulated meters, whose errors are known.
#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <random>

#include "analysis/audit/channel_errors.hpp"
#include "analysis/meter/value_grid.hpp"

namespace wattbench::test {
namespace {

struct PlantedMeter {
  double period_s = 1;
  double window_s = 1;
  double lag_s = 0;
  double gain = 1;
  double offset_w = 0;
  double step_w = 0;
  double noise_w = 0.3;
};

/// A machine that runs four loads in each block, in random order and for slightly uneven times.
class AuditedMachine {
 public:
  AuditedMachine(std::uint32_t seed, int blocks, double phase_s) : random_(seed) {
    std::array<int, 4> levels_w{100, 135, 190, 260};
    Instant start(100s);
    for (int block = 1; block <= blocks; ++block) {
      std::ranges::shuffle(levels_w, random_);
      for (const int level_w : levels_w) {
        const Instant end = start + from_seconds(phase_s * std::uniform_real_distribution(1.0, 1.2)(random_));
        phases.push_back({.block = block,
                          .condition = {std::to_string(level_w)},
                          .span = {start, end},
                          .status = PhaseStatus::done});
        watts_.push_back(level_w + normal_(random_));
        start = end;
      }
    }
  }

  /// The series states only its period, as a meter that nobody has calibrated does.
  ChannelSeries read_by(const PlantedMeter& meter) {
    const Nanoseconds period = from_seconds(meter.period_s);
    ChannelSeries series{.timing = {.period = period, .window = period}};
    Instant end = phases.front().span.start +
                  from_seconds(meter.window_s + std::uniform_real_distribution(0.0, meter.period_s)(random_));
    for (; end < phases.back().span.end; end += period) {
      const double watts = meter.gain * mean_w({end - from_seconds(meter.window_s), end}) + meter.offset_w +
                           meter.noise_w * normal_(random_);
      series.readings.push_back({end + from_seconds(meter.lag_s),
                                 meter.step_w > 0 ? std::round(watts / meter.step_w) * meter.step_w : watts});
    }
    return series;
  }

  std::vector<Phase> phases;

 private:
  [[nodiscard]] double mean_w(TimeSpan span) const {
    double joules = 0;
    for (std::size_t index = 0; index < phases.size(); ++index) {
      const TimeSpan phase = phases[index].span;
      joules += watts_[index] *
                std::max(0.0, to_seconds(std::min(phase.end, span.end) - std::max(phase.start, span.start)));
    }
    return joules / to_seconds(span.length());
  }

  std::mt19937 random_;
  std::normal_distribution<double> normal_;
  std::vector<double> watts_;
};

constexpr PlantedMeter planted_analyser{.period_s = 0.25, .window_s = 0.25};
constexpr PlantedMeter planted_bmc{5, 5, 3, 0.9, -10, 8, 3};

ChannelErrors audit_of(const ChannelSeries& channel, const ChannelSeries& reference,
                       std::span<const Phase> phases) {
  return compare_with_reference(channel, reference, phases, find_step_w(channel.readings).value_or(0))
      .value();
}

TEST(AuditAnalysis, TheIntervalsHoldABmcsPlantedErrors) {
  constexpr int audits = 40;
  std::array<int, 4> held{};
  for (std::uint32_t seed = 1; seed <= audits; ++seed) {
    AuditedMachine machine(seed, 5, 25);
    const ChannelSeries bmc = machine.read_by(planted_bmc);
    EXPECT_EQ(find_step_w(bmc.readings), 8);
    const ChannelErrors errors = audit_of(bmc, machine.read_by(planted_analyser), machine.phases);
    ASSERT_TRUE(errors.line && errors.timing && errors.timing->window) << seed;
    EXPECT_NEAR(errors.bias.value, -0.1 - 10 / errors.mean.reference_w, 0.01);
    EXPECT_NEAR(errors.timing->delay.value_s, 5.5, 0.3);
    held[0] += errors.line->gain.interval.value().contains(0.9) ? 1 : 0;
    held[1] += errors.line->offset_w.interval.value().contains(-10) ? 1 : 0;
    held[2] += errors.timing->lag.range_s.contains(3) ? 1 : 0;
    held[3] += errors.timing->window->range_s.contains(5) ? 1 : 0;
  }
  EXPECT_THAT(held, testing::Each(testing::Ge(audits - 5)));
}

class AuditOfTrueMeters : public testing::TestWithParam<std::pair<PlantedMeter, PlantedMeter>> {};

TEST_P(AuditOfTrueMeters, ADifferenceOfTimingIsNotTakenForAnErrorOfWatts) {
  const auto& [planted, planted_reference] = GetParam();
  AuditedMachine machine(7, 5, 12);
  ChannelSeries reference = machine.read_by(planted_reference);
  reference.timing.window = from_seconds(planted_reference.window_s);
  reference.timing.lag = from_seconds(planted_reference.lag_s);
  reference.timing.origin = TimingOrigin::given;
  const ChannelErrors errors = audit_of(machine.read_by(planted), reference, machine.phases);
  EXPECT_NEAR(errors.bias.value, 0, 0.003);
  EXPECT_NEAR(errors.line.value().gain.value, 1, 0.01);
  EXPECT_LT(errors.rms_error_w, 2.5);
  EXPECT_TRUE(errors.timing.value().delay.range_s.contains(planted.lag_s + planted.window_s / 2));
  EXPECT_TRUE(errors.timing->lag.range_s.contains(planted.lag_s));
  for (const LoadError& load : errors.by_load) {
    EXPECT_NEAR(load.error_w.value, 0, 1) << load.condition;
  }
}

INSTANTIATE_TEST_SUITE_P(Timings, AuditOfTrueMeters,
                         testing::Values(std::pair{PlantedMeter{5, 5, 3}, planted_analyser},
                                         // A BMC that samples, and a GPU's two channels.
                                         std::pair{PlantedMeter{5, 0.05, 8}, planted_analyser},
                                         std::pair{PlantedMeter{0.1, 0.1, 0.2}, PlantedMeter{0.1, 1, 0.05}},
                                         // A fast sensor against a slow wall meter.
                                         std::pair{PlantedMeter{0.2, 0.2, 1}, PlantedMeter{10, 10, 0.5}}));

TEST(AuditAnalysis, AValueThatIsReportedOnChangeHoldsUntilTheNext) {
  AuditedMachine machine(3, 4, 30);
  ChannelSeries plug = machine.read_by({0.5, 0.01, 2, 1.05, 0, 0.1, 0});
  const auto repeats = std::ranges::unique(plug.readings, {}, &Reading::value);
  plug.readings.erase(repeats.begin(), repeats.end());
  plug.timing = {.origin = TimingOrigin::device, .on_change = true};
  plug.breaks = {machine.phases.back().span.end};
  const ChannelErrors errors = audit_of(plug, machine.read_by(planted_analyser), machine.phases);
  EXPECT_NEAR(errors.bias.value, 0.05, 0.002);
  EXPECT_NEAR(errors.timing.value().delay.value_s, 2.25, 0.3);
}

TEST(AuditAnalysis, AGapInEitherChannelIsLeftOutOfBoth) {
  AuditedMachine machine(5, 4, 20);
  ChannelSeries channel = machine.read_by({});
  ChannelSeries reference = machine.read_by(planted_analyser);
  std::erase_if(channel.readings, [](const Reading& reading) { return reading.value > 230; });
  std::erase_if(reference.readings, [](const Reading& reading) { return reading.value < 110; });
  const ChannelErrors errors = audit_of(channel, reference, machine.phases);
  EXPECT_NEAR(errors.mean.reference_w, 162.5, 6);
  EXPECT_NEAR(errors.bias.value, 0, 0.003);

  std::erase_if(reference.readings, [](const Reading& reading) { return reading.reported > Instant(200s); });
  std::erase_if(channel.readings, [](const Reading& reading) { return reading.reported < Instant(300s); });
  EXPECT_FALSE(compare_with_reference(channel, reference, machine.phases, 0));
}

TEST(AuditAnalysis, ASteadyPowerGivesOnlyTheBias) {
  AuditedMachine machine(2, 2, 30);
  const ChannelErrors errors = audit_of(machine.read_by({.gain = 0, .offset_w = 90}),
                                        machine.read_by({.gain = 0, .offset_w = 100}), {});
  EXPECT_NEAR(errors.bias.value, -0.1, 0.002);
  EXPECT_FALSE(errors.bias.interval);
  EXPECT_FALSE(errors.line);
  EXPECT_FALSE(errors.timing);
  EXPECT_TRUE(errors.by_load.empty());
}

TEST(AuditAnalysis, AnotherMachinesMeterGetsNoGainOrTiming) {
  AuditedMachine machine(2, 8, 20);
  const ChannelErrors errors =
      audit_of(AuditedMachine(3, 8, 20).read_by({}), machine.read_by(planted_analyser), machine.phases);
  EXPECT_TRUE(errors.has_varied);
  EXPECT_FALSE(errors.line);
  EXPECT_FALSE(errors.timing);
}

TEST(AuditAnalysis, AStepNeedsSeveralValuesOnOneGrid) {
  const auto step_of = [](const std::vector<double>& values) {
    std::vector<Reading> readings(values.size());
    std::ranges::transform(values, readings.begin(), [](double value) { return Reading{.value = value}; });
    return find_step_w(readings);
  };
  EXPECT_EQ(step_of({101, 109, 101, 149, 157}), 8);
  EXPECT_NEAR(step_of({78, 86, 94, 101, 109, 117, 125, 133, 140, 148}).value(), 7.8, 0.05);
  EXPECT_FALSE(step_of({100, 148, 100, 148}));
  EXPECT_FALSE(step_of({100, 133, 190, 261}));
  EXPECT_FALSE(find_step_w(AuditedMachine(1, 2, 20).read_by({}).readings));
}

}  // namespace
}  // namespace wattbench::test
