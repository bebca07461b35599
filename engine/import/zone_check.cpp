#include "engine/import/zone_check.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <vector>

#include "domain/campaign/condition.hpp"

namespace wattbench {
namespace {

/// Every zone is a whole number of quarter hours from UTC, and at most 14 hours.
constexpr std::chrono::minutes zone_step = 15min;
constexpr std::chrono::minutes most_offset = 14h;
constexpr std::int64_t most_bins = 1'000'000;
/// Phases fit if this share of them hold readings, and their conditions explain this share of the variance.
constexpr double least_covered_share = 0.9;
constexpr double least_explained_share = 0.5;

struct Moments {
  double count = 0;
  double sum_w = 0;
  double squares = 0;

  void add(const Moments& other, double sign = 1) {
    count += sign * other.count;
    sum_w += sign * other.sum_w;
    squares += sign * other.squares;
  }
  [[nodiscard]] double mean_w() const { return sum_w / count; }
  [[nodiscard]] double scatter() const { return squares - sum_w * sum_w / count; }
};

/// The running sums of a channel's readings at even steps of time.
class RunningSums {
 public:
  RunningSums(const StoredSeries& series, TimeSpan span)
      : start_(span.start),
        width_(std::max<Nanoseconds>(span.length() / most_bins, 100ms)),
        sums_(static_cast<std::size_t>(span.length() / width_) + 2) {
    series(all_values, [this](const StoredValue& row) {
      sums_[bins_until(row.time)].add({1, row.value, row.value * row.value});
    });
    for (std::size_t bin = 1; bin < sums_.size(); ++bin) {
      sums_[bin].add(sums_[bin - 1]);
    }
  }

  [[nodiscard]] Moments between(Instant start, Instant end) const {
    Moments moments = sums_[bins_until(end)];
    moments.add(sums_[bins_until(start)], -1);
    return moments;
  }

 private:
  [[nodiscard]] std::size_t bins_until(Instant time) const {
    return time < start_ ? 0
                         : std::min(static_cast<std::size_t>((time - start_) / width_) + 1, sums_.size() - 1);
  }

  Instant start_;
  Nanoseconds width_;
  std::vector<Moments> sums_;
};

struct ZoneFit {
  double covered_share = 0;
  /// This is 0 if idle would draw more than the loads, and 1 if there is only one condition.
  double explained_share = 0;

  [[nodiscard]] double score() const { return covered_share * explained_share; }
};

ZoneFit fit_at(const RunningSums& sums, std::span<const Phase> phases, std::chrono::minutes offset) {
  std::map<std::string_view, Moments> conditions;
  Moments all;
  ZoneFit fit;
  for (const Phase& phase : phases) {
    const Moments moments = sums.between(phase.span.start - offset, phase.span.end - offset);
    conditions[phase.condition.name].add(moments);
    all.add(moments);
    fit.covered_share += moments.count > 1 ? 1 / static_cast<double>(phases.size()) : 0;
  }
  const Moments idle = conditions.contains(idle_condition) ? conditions.at(idle_condition) : Moments{};
  if (conditions.size() == 1) {
    fit.explained_share = 1;
  } else if (all.count > 0 && all.scatter() > 1e-9 * all.squares &&
             (idle.count == 0 || std::abs(idle.mean_w()) <= std::abs(all.mean_w()))) {
    fit.explained_share = 1;
    for (const auto& [condition, moments] : conditions) {
      fit.explained_share -= moments.count > 0 ? moments.scatter() / all.scatter() : 0;
    }
  }
  return fit;
}

}  // namespace

std::optional<std::chrono::minutes> offset_of_phases(const StoredSeries& series, TimeSpan span,
                                                     std::span<const Phase> phases) {
  const RunningSums sums(series, span);
  std::optional<std::chrono::minutes> best;
  // Another offset must fit clearly better than none. After that, a nearer or rounder one wins a near tie.
  constexpr double clear_lead = 1.4;
  constexpr double slight_lead = 1.02;
  double to_beat = clear_lead * fit_at(sums, phases, 0min).score();
  for (const std::chrono::minutes step : {std::chrono::minutes(1h), zone_step}) {
    for (std::chrono::minutes size = step; size <= most_offset; size += step) {
      for (const std::chrono::minutes offset : {size, -size}) {
        if (const ZoneFit fit = fit_at(sums, phases, offset); fit.covered_share >= least_covered_share &&
                                                              fit.explained_share >= least_explained_share &&
                                                              fit.score() > to_beat) {
          best = offset;
          to_beat = slight_lead * fit.score();
        }
      }
    }
  }
  return best;
}

}  // namespace wattbench
