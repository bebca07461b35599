#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <cmath>
#include <random>
#include <utility>

#include "analysis/meter/curves.hpp"
#include "analysis/meter/timing_fit.hpp"
#include "base/text/error.hpp"

namespace wattbench {
namespace {

struct Meter {
  Nanoseconds period;
  Nanoseconds window;
  Nanoseconds lag;
  double rise_w = 40;
};

/// Forty stretches of random length, off and on in turn, as a whole-watt meter with 0.5 W of noise reads
/// them.
TimingFit fit_simulated(const Meter& meter, std::uint32_t seed) {
  std::mt19937 random(seed);
  std::vector<ConditionStretch> stretches;
  Instant end;
  for (std::size_t index = 0; index < 40; ++index) {
    const Instant start = std::exchange(
        end, end + from_seconds(to_seconds(meter.period) * std::uniform_real_distribution(0.6, 4.0)(random)));
    stretches.push_back({{start, end}, index % 2});
  }
  std::vector<Reading> readings;
  for (Instant time(meter.window + meter.lag); time < end; time += meter.period) {
    double watts = 50 + std::normal_distribution(0.0, 0.5)(random);
    for (const ConditionStretch& stretch : stretches) {
      const Seconds overlap = std::min(stretch.span.end, time - meter.lag) -
                              std::max(stretch.span.start, time - meter.lag - meter.window);
      watts += stretch.condition == 1 ? meter.rise_w * std::max(0.0, overlap / meter.window) : 0;
    }
    readings.push_back({time, std::round(watts)});
  }
  const MeterTiming assumed{.period = meter.period, .window = meter.period};
  return fit_timing(stretches, readings, assumed, TimingLimits::around(assumed));
}

RC_GTEST_PROP(TimingFit, RecoversAPlantedWindowAndLag, (std::uint32_t seed)) {
  const auto between = [](int low_ms, int high_ms) {
    return *rc::gen::resize(100, rc::gen::inRange(low_ms, high_ms)) * 1ms;
  };
  const Meter meter{500ms, between(150, 1200), between(0, 900)};
  const TimingFit fit = fit_simulated(meter, seed);
  RC_ASSERT(fit.is_used);
  RC_ASSERT(std::chrono::abs(fit.window - meter.window) < 50ms);
  RC_ASSERT(std::chrono::abs(fit.lag - meter.lag) < 30ms);
  RC_ASSERT(std::abs(fit.rise_w - 40) < 2);
  RC_ASSERT(std::abs(fit.noise_w - 0.58) < 0.3);
}

TEST(TimingFit, ACalibrationThatLeavesTheTimingUnsureIsUsedAndCoversItsWholeRange) {
  std::mt19937 random(1);
  std::vector<Instant> switches{Instant{}};
  while (switches.size() < 12) {
    switches.push_back(switches.back() + std::uniform_int_distribution(3000, 6000)(random) * 1ms);
  }
  std::vector<Reading> readings;
  for (Instant time(1s); time < switches.back(); time += 1s) {
    double watts = 50 + std::normal_distribution(0.0, 3.0)(random);
    for (std::size_t on = 1; on + 1 < switches.size(); on += 2) {
      const Seconds overlap = std::min(switches[on + 1], time) - std::max(switches[on], time - 1s);
      watts += 15 * std::max(0.0, overlap / 1s);
    }
    readings.push_back({time, watts});
  }
  const MeterTiming assumed{.period = 1s, .window = 1s};
  const TimingFit fit = fit_to_switches(switches, readings, assumed);
  ASSERT_GT(fit.window_range.high - fit.window_range.low, 500ms);
  const MeterTiming timing = fit.applied_to(assumed);
  EXPECT_EQ(timing.origin, TimingOrigin::fitted);
  EXPECT_TRUE(timing.window_of(Instant(10s)).contains(assumed.window_of(Instant(10s))));
}

TEST(TimingFit, WorkThatRunsOnAfterAPauseIsNotTakenForTheWindow) {
  std::mt19937 random(1);
  std::vector<Instant> switches{Instant{}};
  while (switches.size() < 40) {
    switches.push_back(switches.back() + std::uniform_int_distribution(150, 500)(random) * 1ms);
  }
  std::vector<Reading> readings;
  for (Instant time(100ms); time < switches.back(); time += 100ms) {
    double watts = 120 + std::normal_distribution(0.0, 3.0)(random);
    for (std::size_t on = 1; on + 1 < switches.size(); on += 2) {
      const Seconds overlap =
          std::min(switches[on + 1] + 40ms, time - 20ms) - std::max(switches[on], time - 50ms);
      watts += 400 * std::max(0.0, overlap / 30ms);
    }
    readings.push_back({time, watts});
  }
  const TimingFit fit = fit_to_switches(switches, readings, {.period = 100ms, .window = 100ms});
  EXPECT_NEAR(to_seconds(fit.window), 0.030, 0.005);
  EXPECT_NEAR(to_seconds(fit.lag), 0.020, 0.005);
}

TEST(TimingFit, AChannelThatIsOnlyNoiseDoesNotRespond) {
  for (std::uint32_t seed = 0; seed < 20; ++seed) {
    EXPECT_FALSE(fit_simulated({500ms, 500ms, 30ms, 0}, seed).responds) << seed;
  }
}

TEST(TimingFit, ItsRangesUsuallyHoldTheTruthEvenForASlowMeter) {
  int held = 0;
  for (std::uint32_t seed = 0; seed < 20; ++seed) {
    const TimingFit fit = fit_simulated({9800ms, 9800ms, 300ms}, seed);
    held += fit.lag_range.low <= 300ms && 300ms <= fit.lag_range.high && fit.window_range.low <= 9800ms &&
                    9800ms <= fit.window_range.high
                ? 1
                : 0;
  }
  EXPECT_GE(held, 16);
}

TEST(Scale, GrowsFromAGainToACurveAsPointsAreAdded) {
  EXPECT_EQ(fit_scale(std::vector<Point>{{50, 60}}, 1), Scale{1.2});
  EXPECT_EQ(fit_scale(std::vector<Point>{{4, 0}}, 0.5)(24), 10);
  EXPECT_NEAR(fit_scale(std::vector<Point>{{4, 0}, {54, 60}}, 1)(104), 120, 1e-6);
  const auto truth = [](double printed) { return -2.16 + 1.1 * printed - 0.01 * printed * printed; };
  const Scale curved =
      fit_scale(std::vector<Point>{{2, 0}, {10, truth(10)}, {20, truth(20)}, {30, truth(30)}}, 1);
  EXPECT_NEAR(curved(15), truth(15), 1e-6);
  // A parabola would turn back.
  EXPECT_NEAR(curved(130), truth(30) + 100 * 0.5, 1e-4);
  EXPECT_THROW(fit_scale(std::vector<Point>{{50, 0}, {50.1, 60}}, 1), InputError);
}

}  // namespace
}  // namespace wattbench
