#include "analysis/audit/power_signal.hpp"

#include <algorithm>
#include <cmath>

namespace wattbench {
namespace {

/// A mean over a shorter span than this is the value at an instant.
constexpr double instant_s = 1e-4;
/// A meter that reports on change is compared at least this often, however rarely it reports.
constexpr double longest_held_cell_s = 5;
/// This bounds the memory for a long log of changes.
constexpr double most_held_cells = 1e6;

double median_interval_s(const ChannelSeries& series) {
  std::vector<Nanoseconds> intervals;
  for (std::size_t index = 1; index < series.readings.size(); ++index) {
    if (const Nanoseconds interval = series.readings[index].reported - series.readings[index - 1].reported;
        interval > 0s) {
      intervals.push_back(interval);
    }
  }
  return std::max(instant_s,
                  to_seconds(intervals.empty() ? series.timing.period : typical_interval(intervals)));
}

}  // namespace

PowerSignal::PowerSignal(const ChannelSeries& series, Instant origin) : period_s_(median_interval_s(series)) {
  const MeterTiming& timing = series.timing;
  window_s_ = timing.origin == TimingOrigin::period ? period_s_ : to_seconds(timing.window);
  if (timing.on_change) {
    const double whole_s = to_seconds(series.readings.back().reported - series.readings.front().reported);
    period_s_ = std::max(std::min(period_s_, longest_held_cell_s), whole_s / most_held_cells);
    window_s_ = timing.origin == TimingOrigin::period ? 0 : window_s_;
    add_held(series, origin);
  } else {
    report_after_s_ = timing.is_computed() ? period_s_ / 2 : 0;
    add_periodic(series, origin);
  }
  delay_s_ = to_seconds(timing.lag + timing.slack / 2) + window_s_ / 2 - report_after_s_;
}

void PowerSignal::add_step(Interval span_s, double watts) {
  const double joules = steps_.empty() ? 0 : joules_until(span_s.low);
  starts_s_.push_back(span_s.low);
  steps_.push_back({watts, joules});
  if (covered_s_.empty() || span_s.low > covered_s_.back().high + instant_s) {
    covered_s_.push_back(span_s);
  }
  covered_s_.back().high = span_s.high;
}

void PowerSignal::add_held(const ChannelSeries& series, Instant origin) {
  for (std::size_t index = 0; index < series.readings.size(); ++index) {
    const Reading& reading = series.readings[index];
    Instant end = reading.reported + series.timing.longest_silence();
    if (index + 1 < series.readings.size()) {
      end = std::min(end, series.readings[index + 1].reported);
    }
    if (const auto next = std::ranges::lower_bound(series.breaks, reading.reported);
        next != series.breaks.end()) {
      end = std::min(end, *next);
    }
    const Interval span_s{to_seconds(reading.reported - origin), to_seconds(end - origin)};
    add_step(span_s, reading.value);
    const double count = std::max(1.0, std::round((span_s.high - span_s.low) / period_s_));
    const double length_s = (span_s.high - span_s.low) / count;
    for (int cell = 0; cell < count; ++cell) {
      cells_.push_back({span_s.low + (cell + 0.5) * length_s, length_s});
    }
  }
}

/// A reading stands for the time that is nearer to it than to its neighbours. One that was computed from a
/// counter stands for exactly the time since the reading before it.
void PowerSignal::add_periodic(const ChannelSeries& series, Instant origin) {
  const std::vector<Reading>& readings = series.readings;
  const double longest_s = to_seconds(silence_limit(from_seconds(period_s_)));
  const auto interval_before_s = [&](std::size_t index) {
    const bool has_both = index > 0 && index < readings.size();
    const double interval_s =
        has_both ? to_seconds(readings[index].reported - readings[index - 1].reported) : period_s_;
    return interval_s > longest_s ? period_s_ : interval_s;
  };
  for (std::size_t index = 0; index < readings.size(); ++index) {
    const double time_s = to_seconds(readings[index].reported - origin);
    const double before_s = interval_before_s(index);
    const bool is_computed = series.timing.is_computed();
    const Interval span_s = is_computed
                                ? Interval{time_s - before_s, time_s}
                                : Interval{time_s - before_s / 2, time_s + interval_before_s(index + 1) / 2};
    add_step(span_s, readings[index].value);
    cells_.push_back({is_computed ? time_s - before_s / 2 : time_s, span_s.high - span_s.low});
  }
}

double PowerSignal::joules_until(double time_s) const {
  const double* starts_s = starts_s_.data();
  const auto index = static_cast<std::size_t>(
      std::upper_bound(starts_s + 1, starts_s + starts_s_.size(), time_s) - starts_s - 1);
  return steps_[index].joules_before + steps_[index].watts * (time_s - starts_s[index]);
}

double PowerSignal::mean_w(double centre_s, double length_s) const {
  const double start_s = centre_s - length_s / 2;
  const double end_s = centre_s + length_s / 2;
  const double* starts_s = starts_s_.data();
  const double* last = starts_s + starts_s_.size();
  const double* next = std::upper_bound(starts_s + 1, last, start_s);
  const Step& step = steps_[static_cast<std::size_t>(next - starts_s - 1)];
  if (next == last || *next >= end_s) {
    return step.watts;
  }
  return (joules_until(end_s) - step.joules_before - step.watts * (start_s - *(next - 1))) /
         (end_s - start_s);
}

bool PowerSignal::covers(double centre_s, double length_s) const {
  const auto stretch =
      std::ranges::lower_bound(covered_s_, centre_s + length_s / 2 - instant_s, {}, &Interval::high);
  return stretch != covered_s_.end() && stretch->low <= centre_s - length_s / 2 + instant_s;
}

}  // namespace wattbench
