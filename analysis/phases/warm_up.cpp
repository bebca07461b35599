#include "analysis/phases/warm_up.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "analysis/stats/statistics.hpp"

namespace wattbench {
namespace {

constexpr int least_windows = 100;
constexpr std::size_t most_batches = 1U << 17U;
constexpr std::size_t trend_batches = 10;
/// A cut this late, with a slope beyond the 1 % point of t for 8 degrees of freedom, means that power is
/// still moving.
constexpr double latest_cut_share = 0.45;
constexpr double most_trend_t = 3.36;
/// A cut that moves the mean by more than this would remove a different load, not a warm-up.
constexpr double most_moved_share = 0.25;

/// Returns the cut, within the first half, that minimises the remaining variance divided by the remaining
/// count.
std::size_t best_cut(std::span<const double> means_w) {
  double sum = 0;
  double squares = 0;
  double least = HUGE_VAL;
  std::size_t cut = 0;
  for (std::size_t rest = 1; rest <= means_w.size(); ++rest) {
    const double value = means_w[means_w.size() - rest] - means_w.back();
    sum += value;
    squares += value * value;
    const auto count = static_cast<double>(rest);
    if (const double score = (squares - sum * sum / count) / (count * count);
        2 * rest >= means_w.size() && score <= least) {
      least = score;
      cut = means_w.size() - rest;
    }
  }
  return cut;
}

bool has_trend(std::span<const double> means_w) {
  std::vector<Point> points;
  for (std::size_t batch = 0; batch < trend_batches; ++batch) {
    const std::size_t first = batch * means_w.size() / trend_batches;
    points.push_back({static_cast<double>(batch),
                      mean_of(means_w.subspan(first, (batch + 1) * means_w.size() / trend_batches - first))});
  }
  const Estimate slope = slope_of(points);
  return std::abs(slope.value) > most_trend_t * slope.standard_error;
}

}  // namespace

bool WarmUp::applies(Nanoseconds phase, const MeterTiming& timing) {
  return !timing.on_change && timing.origin != TimingOrigin::counter &&
         phase >= least_windows * std::max(timing.window + timing.slack, timing.period);
}

void WarmUp::add(double watts, Seconds weight, Instant window_start) {
  if (window_start != latest_.start) {
    latest_ = {window_start, all_};
  }
  if (readings_ == batch_readings_) {
    if (batches_.size() == most_batches) {
      for (std::size_t pair = 0; pair < most_batches / 2; ++pair) {
        batches_[pair] = {batches_[2 * pair].boundary,
                          batches_[2 * pair].sum_w + batches_[2 * pair + 1].sum_w};
      }
      batches_.resize(most_batches / 2);
      batch_readings_ *= 2;
    }
    batches_.push_back({latest_, 0});
    readings_ = 0;
  }
  batches_.back().sum_w += watts;
  ++readings_;
  all_.add(watts, weight);
}

std::optional<WarmUp::Outcome> WarmUp::find(TimeSpan phase) const {
  const std::size_t whole = batches_.size() - (readings_ == batch_readings_ ? 0 : 1);
  if (whole < 2 * trend_batches - 1) {
    return std::nullopt;
  }
  std::vector<double> means_w(whole);
  for (std::size_t batch = 0; batch < whole; ++batch) {
    means_w[batch] = batches_[batch].sum_w / static_cast<double>(batch_readings_);
  }
  const std::size_t cut = best_cut(means_w);
  const Boundary& kept = batches_[cut].boundary;
  Outcome outcome{.cut = kept.before, .until = cut == 0 ? phase.start : kept.start};
  if (std::abs(all_.without(outcome.cut).time_mean_w() - all_.time_mean_w()) >
      most_moved_share * std::abs(all_.time_mean_w())) {
    return Outcome{.until = phase.start, .has_settled = false};
  }
  outcome.has_settled = outcome.until - phase.start < latest_cut_share * phase.length() ||
                        !has_trend(std::span(means_w).subspan(cut));
  return outcome;
}

}  // namespace wattbench
