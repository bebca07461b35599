#include "analysis/power-model/drift_detector.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace wattbench {
namespace {

/// Values are kept for longer than any meter's silence and lag.
constexpr Nanoseconds drift_memory = 10min;
/// No meter is better than this, whatever a model states.
constexpr double least_drift_tolerance = 0.01;
/// A drift ends only once the difference is below this share of the tolerance, so that a difference at the
/// limit is not reported again and again.
constexpr double share_that_ends_drift = 0.8;
/// The estimates' windows are stamped with some jitter, so they never tile a reading's window exactly.
constexpr double least_estimated_share = 0.9;

}  // namespace

DriftDetector::DriftDetector(double stated_error, Nanoseconds span)
    : stated_error_(std::max(stated_error, least_drift_tolerance)), span_(span) {}

void DriftDetector::add_estimate(TimeSpan window, double watts) {
  estimates_.push_back({window, watts});
  while (estimates_.front().window.end < window.end - drift_memory) {
    estimates_.pop_front();
  }
  pair_waiting_readings();
}

void DriftDetector::add_reading(Instant reported, double watts, const MeterTiming& timing) {
  if (!timing.on_change) {
    waiting_.push_back({timing.window_of(reported), watts, timing.period});
  } else if (const auto before = std::exchange(held_, Reading{reported, watts})) {
    waiting_.push_back(
        {{before->reported - timing.lag, reported - timing.lag}, before->value, reported - before->reported});
  }
  while (!waiting_.empty() && waiting_.front().window.end < reported - drift_memory) {
    waiting_.pop_front();
  }
  pair_waiting_readings();
}

void DriftDetector::pair_waiting_readings() {
  while (!waiting_.empty() && !estimates_.empty() &&
         waiting_.front().window.end <= estimates_.back().window.end) {
    const Power reading = waiting_.front();
    waiting_.pop_front();
    if (const auto model_w = estimate_over(reading.window)) {
      add_pair({reading.weight, {reading.watts, *model_w}});
    }
  }
}

std::optional<double> DriftDetector::estimate_over(TimeSpan window) const {
  // A meter that reads an instant has a window of no length.
  window.start = std::min(window.start, window.end - 1ms);
  double joules = 0;
  double covered_s = 0;
  for (auto estimate = estimates_.rbegin();
       estimate != estimates_.rend() && estimate->window.end > window.start; ++estimate) {
    const double overlap_s = to_seconds(window.overlap(estimate->window));
    joules += estimate->watts * overlap_s;
    covered_s += overlap_s;
  }
  return covered_s >= least_estimated_share * to_seconds(window.length()) ? std::optional(joules / covered_s)
                                                                          : std::nullopt;
}

void DriftDetector::add_pair(const Pair& pair) {
  const auto count = [this](const MeterAndModel& watts, Nanoseconds weight) {
    paired_time_ += weight;
    meter_j_ += watts.meter_w * to_seconds(weight);
    model_j_ += watts.model_w * to_seconds(weight);
  };
  pairs_.push_back(pair);
  count(pair.watts, pair.weight);
  while (pairs_.size() > 1 && paired_time_ - pairs_.front().weight >= span_) {
    count(pairs_.front().watts, -pairs_.front().weight);
    pairs_.pop_front();
  }
  if (paired_time_ >= span_) {
    judge();
  }
}

void DriftDetector::judge() {
  const double difference_j = std::abs(model_j_ - meter_j_);
  const double tolerance_j = stated_error_ * std::abs(meter_j_);
  if (!drift_ && difference_j > tolerance_j) {
    drift_ = MeterAndModel{meter_j_ / to_seconds(paired_time_), model_j_ / to_seconds(paired_time_)};
  } else if (difference_j < share_that_ends_drift * tolerance_j) {
    drift_.reset();
  }
}

}  // namespace wattbench
