#include "analysis/meter/screening.hpp"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <cmath>
#include <random>

#include "analysis/energy/energy_scan.hpp"

namespace wattbench {
namespace {

constexpr MeterTiming each_second{.period = 1s, .window = 1s};

/// Readings of `level_w` with Gaussian noise, rounded to the meter's step.
std::vector<Reading> noisy_readings(int count, double level_w, double noise_w, double step_w,
                                    std::uint32_t seed) {
  std::mt19937 random(seed);
  std::normal_distribution<double> normal(level_w, noise_w);
  std::vector<Reading> readings;
  for (int second = 1; second <= count; ++second) {
    readings.push_back({Instant(second * 1s), std::round(normal(random) / step_w) * step_w});
  }
  return readings;
}

void freeze_readings(std::vector<Reading>& readings, std::size_t first, std::size_t end) {
  for (std::size_t index = first; index < end; ++index) {
    readings[index].value = readings[first].value;
  }
}

RC_GTEST_PROP(Screening, NeverLeavesOutAWorkingMetersReadings, ()) {
  const double noise_steps = std::pow(10, *rc::gen::inRange(-15, 25) / 10.0);
  const double level_w = 300 + *rc::gen::inRange(0, 100) / 1000.0;
  const auto readings =
      noisy_readings(2000, level_w, noise_steps / 10, 0.1, *rc::gen::arbitrary<std::uint32_t>());
  RC_ASSERT(sound_readings(readings, each_second).size() == readings.size());
}

TEST(Screening, FollowsAFreezeFromPhaseToPhaseUntilItEnds) {
  auto readings = noisy_readings(600, 50, 1, 0.01, 1);
  freeze_readings(readings, 100, 410);
  std::optional<Freeze> freeze;
  std::vector<bool> has_failed;
  for (Instant start; start < Instant(600s); start += 100s) {
    PhaseScan scan({start, start + 100s}, each_second, {}, freeze);
    const TimeSpan read = with_context(scan.reach(), each_second);
    scan.add(std::span(std::ranges::lower_bound(readings, read.start, {}, &Reading::reported),
                       std::ranges::upper_bound(readings, read.end, {}, &Reading::reported)));
    freeze = scan.freeze();
    has_failed.push_back(scan.fault() == PhaseFault{PhaseFault::Kind::frozen});
  }
  EXPECT_THAT(has_failed, testing::ElementsAre(false, true, true, true, true, false));
}

TEST(Screening, AStreamGivesTheSameReasonsAsTheWholeSeries) {
  auto readings = noisy_readings(30'000, 50, 1, 0.01, 2);
  freeze_readings(readings, 8120, 17'000);
  readings[24'000].value = 65535;
  std::vector<LeftOut> streamed;
  ScreenedStream stream([&](const Reading& /*reading*/, const MeterTiming& /*timing*/, LeftOut reason) {
    streamed.push_back(reason);
  });
  for (const Reading& reading : readings) {
    stream.add(reading, each_second);
  }
  stream.flush();
  std::optional<Freeze> freeze;
  EXPECT_TRUE(streamed == screen(readings, each_second, freeze));
  EXPECT_EQ(std::ranges::count(streamed, LeftOut::frozen), 17'000 - 8120);
  EXPECT_EQ(std::ranges::count(streamed, LeftOut::spike), 1);
}

TEST(Screening, KeepsASpikeOutOfATasksJoules) {
  auto readings = noisy_readings(60, 50, 0.001, 1, 3);
  readings[30].value = 65535;
  EnergyScan scan({Instant(20s), Instant(40s)}, each_second);
  scan.add(readings);
  ASSERT_EQ(scan.fault(), std::nullopt);
  EXPECT_NEAR(scan.energy().joules, 1000, 1e-6);
}

}  // namespace
}  // namespace wattbench
