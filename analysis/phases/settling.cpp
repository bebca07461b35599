#include "analysis/phases/settling.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/stats/statistics.hpp"

namespace wattbench {
namespace {

/// Smaller changes are within the noise and rounding of a clamp meter.
constexpr double steady_share = 0.01;
constexpr double resting_share = 0.05;
constexpr double least_tolerance_w = 1;
/// Readings are compared in two stretches of at least this length, so that one noisy value decides nothing.
constexpr Nanoseconds least_stretch = 250ms;

/// Returns the mean of the last stretch or of the one before it, if there are enough readings.
std::optional<double> level_w(std::span<const Reading> readings, const MeterTiming& timing,
                              std::size_t stretches_back) {
  const auto stretch = static_cast<std::size_t>(std::ceil(Seconds(least_stretch) / Seconds(timing.period)));
  if (readings.size() < stretches_back * stretch) {
    return std::nullopt;
  }
  return std::abs(mean_by(readings.last(stretches_back * stretch).first(stretch), &Reading::value));
}

bool exceeds(double high_w, double low_w, double share) {
  return high_w - low_w > std::max(least_tolerance_w, share * low_w);
}

}  // namespace

Nanoseconds longest_wait_for_rest(const MeterTiming& timing) {
  return 10s + timing.window + timing.slack + timing.lag + timing.period;
}

std::optional<double> latest_level_w(std::span<const Reading> readings, const MeterTiming& timing) {
  return level_w(readings, timing, 1);
}

bool is_above_rest(std::span<const Reading> readings, const MeterTiming& timing,
                   std::optional<double> resting_w) {
  const auto latest_w = level_w(readings, timing, 1);
  return latest_w && resting_w && exceeds(*latest_w, std::abs(*resting_w), resting_share);
}

bool has_stopped_falling(std::span<const Reading> readings, const MeterTiming& timing,
                         std::optional<double> resting_w) {
  const auto latest_w = level_w(readings, timing, 1);
  // Power that is back at its lowest level has no further to fall, so one stretch is enough to show that.
  if (latest_w && resting_w && !exceeds(*latest_w, std::abs(*resting_w), steady_share)) {
    return true;
  }
  const auto earlier_w = level_w(readings, timing, 2);
  return earlier_w && !exceeds(*earlier_w, *latest_w, steady_share) &&
         !is_above_rest(readings, timing, resting_w);
}

}  // namespace wattbench
