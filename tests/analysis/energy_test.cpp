#include <gmock/gmock.h>

#include <random>

#include "analysis/energy/energy_scan.hpp"
#include "analysis/stats/statistics.hpp"

namespace wattbench {
namespace {

/// A simulated burst between two different levels, with other work just beyond its quiet margins.
struct Burst {
  TimeSpan span;
  Nanoseconds quiet{};

  static constexpr double before_w = 80;
  static constexpr double during_w = 400;
  static constexpr double after_w = 120;
  static constexpr double other_w = 900;

  [[nodiscard]] double mean_w(TimeSpan window) const {
    const auto share = [&](Instant from, Instant until) {
      return std::max(0.0,
                      Seconds(std::min(until, window.end) - std::max(from, window.start)) / window.length());
    };
    return other_w + (before_w - other_w) * share(span.start - quiet, span.start) +
           (during_w - other_w) * share(span.start, span.end) +
           (after_w - other_w) * share(span.end, span.end + quiet);
  }

  [[nodiscard]] std::vector<Reading> seen_by(const MeterTiming& truth) const {
    std::vector<Reading> readings;
    for (Instant time; time < span.end + 2 * quiet; time += truth.period) {
      readings.push_back({time, mean_w(truth.window_of(time))});
    }
    return readings;
  }
};

EnergyScan scan_of(const Burst& burst, const MeterTiming& believed, std::span<const Reading> readings) {
  EnergyScan scan(burst.span, believed);
  scan.add(readings.first(readings.size() / 2));
  scan.add(readings.subspan(readings.size() / 2));
  return scan;
}

TEST(Energy, IsExactWhereverTheEdgesFallAndHoweverShortTheWork) {
  std::mt19937 random(7);
  for (const MeterTiming& meter :
       {MeterTiming{500ms, 500ms, 30ms}, MeterTiming{100ms, 1s, 30ms}, MeterTiming{10s, 10s, 2s}}) {
    for (int trial = 0; trial < 200; ++trial) {
      const Instant start(100s + std::chrono::milliseconds(random() % 20'000));
      const Burst burst{{start, start + meter.window * (1 + random() % 300) / 50}, quiet_margin(meter)};
      const EnergyScan scan = scan_of(burst, meter, burst.seen_by(meter));
      ASSERT_EQ(scan.fault(), std::nullopt);
      EXPECT_NEAR(scan.energy().joules, Burst::during_w * to_seconds(burst.span.length()), 1e-6);
    }
  }
}

TEST(Energy, NoneOfTheRiseIsLostToALagThatIsNotKnown) {
  const MeterTiming believed{500ms, 500ms};
  const Burst burst{{Instant(10'200ms), Instant(11'200ms)}, quiet_margin(believed)};
  const EnergyScan scan = scan_of(burst, believed, burst.seen_by({500ms, 500ms, 100ms}));
  // All that is left is the lag times the difference between the two levels outside.
  EXPECT_NEAR(scan.energy().joules, Burst::during_w - 0.1 * (Burst::after_w - Burst::before_w), 1e-6);
}

TEST(Energy, AMissingEdgeOrASilenceGivesNoFigure) {
  const MeterTiming meter{500ms, 500ms};
  const Burst burst{{Instant(10s), Instant(20s)}, quiet_margin(meter)};
  const auto fault_without = [&](Nanoseconds from, Nanoseconds until) {
    std::vector<Reading> readings = burst.seen_by(meter);
    std::erase_if(readings, [&](const Reading& reading) {
      return Instant(from) <= reading.reported && reading.reported <= Instant(until);
    });
    return scan_of(burst, meter, readings).fault();
  };
  EXPECT_EQ(fault_without(15s, 15s), std::nullopt);
  EXPECT_EQ(fault_without(14s, 16s), (PhaseFault{PhaseFault::Kind::silent, 3s}));
  EXPECT_EQ(fault_without(9s, 10s), PhaseFault{PhaseFault::Kind::no_reading_before});
  EXPECT_EQ(fault_without(21s, 21s), PhaseFault{PhaseFault::Kind::no_reading_after});
}

TEST(Energy, TheIntervalOfARatioCoversTheTruthAsOftenAsItClaims) {
  std::mt19937 random(3);
  std::normal_distribution<double> noise;
  int covered = 0;
  constexpr int trials = 4000;
  for (int trial = 0; trial < trials; ++trial) {
    std::vector<Point> pairs;
    for (int block = 0; block < 5; ++block) {
      const double drift = noise(random);
      pairs.push_back({20 + drift + noise(random), 30 + drift + 2 * noise(random)});
    }
    const Interval interval = ratio_of_means(pairs).interval.value();
    covered += interval.low <= 1.5 && 1.5 <= interval.high ? 1 : 0;
  }
  EXPECT_NEAR(covered, 0.95 * trials, 0.012 * trials);
  EXPECT_FALSE(ratio_of_means(std::vector<Point>{{-1, 5}, {3, 5}}).interval);
}

}  // namespace
}  // namespace wattbench
