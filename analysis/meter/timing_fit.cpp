#include "analysis/meter/timing_fit.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "analysis/stats/least_squares.hpp"
#include "analysis/stats/statistics.hpp"

namespace wattbench {
namespace {

/// Using more readings than this takes longer and hardly improves the fit.
constexpr std::size_t most_readings_compared = 5000;
constexpr std::size_t least_readings = 12;
constexpr double shortest_window_s = 0.001;
/// Phases that are meant to be adjacent can be this far apart.
constexpr Nanoseconds least_gap = 20ms;
/// The 95 % point of the chi-squared distribution, for two unknowns.
constexpr double chi_squared = 6;
/// The best of many lags can follow noise, so this threshold is higher than that of a single test.
constexpr double least_response_t = 5;
constexpr double least_r_squared = 0.3;
constexpr Nanoseconds overrun_step = 10ms;
constexpr Nanoseconds longest_overrun = 80ms;
/// An overrun is accepted if it leaves at most this share of the unexplained variance.
constexpr double most_left_by_overrun = 0.7;

/// Drops the repeats of a sensor that was polled faster than it refreshes. Returns the time between
/// refreshes.
std::optional<Nanoseconds> keep_first_polls(std::vector<Reading>& readings, std::size_t stretches) {
  std::vector<Reading> firsts;
  std::ranges::unique_copy(readings, std::back_inserter(firsts), {}, &Reading::value);
  // Values that repeat because the power is steady change irregularly, or only with the load.
  if (firsts.size() < 3 * stretches || 3 * firsts.size() > 2 * readings.size()) {
    return std::nullopt;
  }
  std::vector<Nanoseconds> intervals;
  for (std::size_t index = 1; index < firsts.size(); ++index) {
    intervals.push_back(firsts[index].reported - firsts[index - 1].reported);
  }
  const Nanoseconds refresh = typical_interval(intervals);
  const auto near = std::ranges::count_if(intervals, [&](Nanoseconds interval) {
    return std::chrono::abs(interval - refresh) <= refresh * 2 / 5;
  });
  if (10 * near < 8 * std::ssize(intervals)) {
    return std::nullopt;
  }
  readings = std::move(firsts);
  return refresh;
}

struct Trial {
  double window_s = 0;
  double lag_s = 0;
  double squares = 0;
};

class Model {
 public:
  Model(std::span<const ConditionStretch> stretches, std::span<const Reading> readings) {
    const Instant origin = stretches.front().span.start;
    const std::size_t between = std::ranges::max(stretches, {}, &ConditionStretch::condition).condition + 1;
    unknowns_ = between + 1;
    pieces_.push_back({-HUGE_VAL, between});
    for (std::size_t index = 0; index < stretches.size(); ++index) {
      const TimeSpan span = stretches[index].span;
      pieces_.push_back({to_seconds(span.start - origin), stretches[index].condition});
      if (index + 1 == stretches.size() || stretches[index + 1].span.start - span.end > least_gap) {
        pieces_.push_back({to_seconds(span.end - origin), between});
      }
    }
    pieces_.push_back({HUGE_VAL, between});
    const double mean_w = mean_by(readings, &Reading::value);
    // The readings are sampled evenly, with a fractional stride that does not fall in step with the
    // stretches.
    const double stride = std::max(1.0, static_cast<double>(readings.size()) / most_readings_compared);
    for (std::size_t count = 0; count < std::min(readings.size(), most_readings_compared); ++count) {
      const Reading& reading = readings[static_cast<std::size_t>(static_cast<double>(count) * stride)];
      rows_.push_back({to_seconds(reading.reported - origin), reading.value - mean_w});
    }
  }

  [[nodiscard]] LeastSquares::Solution solve(double window_s, double lag_s) const {
    LeastSquares fit(unknowns_);
    for_each_row(window_s, lag_s, [&](std::size_t row, Terms terms) {
      fit.add(terms, rows_[row].value_w, rows_[row].weight);
    });
    return fit.solve();
  }

  struct Residuals {
    std::vector<double> levels_w;
    std::vector<double> variances;
    /// The effective number of independent residuals. Neighbouring ones are correlated, so it is less than
    /// the rows.
    double independent = 0;
    double r_squared = 0;
  };

  [[nodiscard]] Residuals residuals(const Trial& trial) const {
    Residuals found{solve(trial.window_s, trial.lag_s).unknowns, std::vector<double>(unknowns_)};
    std::vector<double> counts(unknowns_);
    double squares = 0;
    double total = 0;
    double weighted = 0;
    double lagged = 0;
    double previous = 0;
    for_each_row(trial.window_s, trial.lag_s, [&](std::size_t row, Terms terms) {
      double residual_w = rows_[row].value_w;
      for (const auto& term : terms) {
        residual_w -= term.factor * found.levels_w[term.unknown];
      }
      for (const auto& term : terms) {
        found.variances[term.unknown] += term.factor * term.factor * residual_w * residual_w;
        counts[term.unknown] += term.factor * term.factor;
      }
      squares += residual_w * residual_w;
      total += rows_[row].value_w * rows_[row].value_w;
      const double scaled = residual_w * std::sqrt(rows_[row].weight);
      weighted += scaled * scaled;
      lagged += scaled * std::exchange(previous, scaled);
    });
    std::ranges::transform(found.variances, counts, found.variances.begin(),
                           [](double sum, double count) { return count > 0 ? sum / count : 0; });
    const double correlation = weighted > 0 ? std::clamp(lagged / weighted, 0.0, 0.99) : 0;
    found.independent =
        std::max(1.0, static_cast<double>(rows_.size()) * (1 - correlation) / (1 + correlation) -
                          static_cast<double>(unknowns_) - 2);
    found.r_squared = total > 0 ? std::max(0.0, 1 - squares / total) : 0;
    return found;
  }

  /// Weights each reading by the noisiest condition near it, because a paced load can be far noisier than
  /// idle.
  void reweigh(const Trial& trial) {
    const std::vector<double> variances = residuals(trial).variances;
    const double floor = std::ranges::max(variances) / 100 + 1e-12;
    for_each_row(2 * trial.window_s, trial.lag_s - trial.window_s / 2, [&](std::size_t row, Terms terms) {
      double variance = floor;
      for (const auto& term : terms) {
        variance = std::max(variance, variances[term.unknown]);
      }
      rows_[row].weight = floor / variance;
    });
  }

  [[nodiscard]] double total_squares() const {
    return static_cast<double>(rows_.size()) *
           mean_by(rows_, [](const Row& row) { return row.weight * row.value_w * row.value_w; });
  }

 private:
  using Terms = std::span<const LeastSquares::Term>;

  struct Piece {
    double start_s;
    std::size_t condition;
  };

  struct Row {
    double time_s;
    double value_w;
    double weight = 1;
  };

  /// Gives the share of each reading's window that lies in each condition.
  template <typename Visit>
  void for_each_row(double window_s, double lag_s, Visit visit) const {
    std::vector<LeastSquares::Term> terms;
    std::size_t first = 0;
    for (std::size_t row = 0; row < rows_.size(); ++row) {
      const double end_s = rows_[row].time_s - lag_s;
      const double start_s = end_s - window_s;
      while (pieces_[first + 1].start_s <= start_s) {
        ++first;
      }
      terms.clear();
      for (std::size_t piece = first; pieces_[piece].start_s < end_s; ++piece) {
        terms.push_back({pieces_[piece].condition, (std::min(end_s, pieces_[piece + 1].start_s) -
                                                    std::max(start_s, pieces_[piece].start_s)) /
                                                       window_s});
      }
      visit(row, terms);
    }
  }

  std::vector<Piece> pieces_;
  std::vector<Row> rows_;
  std::size_t unknowns_;
};

/// Searches ever finer grids over the window and the delay of its middle. Unlike the lag, that delay can be
/// estimated independently of the window.
std::vector<Trial> search(const Model& model, const TimingLimits& limits) {
  constexpr int grids = 9;
  const double longest_s = to_seconds(limits.longest_window);
  std::vector<Trial> trials;
  double window_s = longest_s / 2;
  double window_reach_s = window_s;
  double delay_reach_s = (to_seconds(limits.lag.high - limits.lag.low) + longest_s / 2) / 2;
  double delay_s = to_seconds(limits.lag.low) + delay_reach_s;
  for (int grid = 0; grid < grids; ++grid) {
    const int steps = grid == 0 ? 10 : 3;
    for (int across = -steps; across <= steps; ++across) {
      for (int along = -steps; along <= steps; ++along) {
        Trial& trial = trials.emplace_back();
        trial.window_s = std::clamp(window_s + window_reach_s * across / steps, shortest_window_s, longest_s);
        trial.lag_s = std::clamp(delay_s + delay_reach_s * along / steps - trial.window_s / 2,
                                 to_seconds(limits.lag.low), to_seconds(limits.lag.high));
        trial.squares = model.solve(trial.window_s, trial.lag_s).residual_squares;
      }
    }
    const Trial best = std::ranges::min(trials, {}, &Trial::squares);
    window_s = best.window_s;
    delay_s = best.lag_s + best.window_s / 2;
    window_reach_s *= 1.5 / steps;
    delay_reach_s *= 1.5 / steps;
  }
  return trials;
}

DurationRange range_of(const std::vector<Trial>& trials, double Trial::* seconds) {
  const auto [low, high] = std::ranges::minmax(trials, {}, seconds);
  return {from_seconds(low.*seconds), from_seconds(high.*seconds)};
}

}  // namespace

TimingLimits TimingLimits::around(const MeterTiming& assumed) {
  return {std::max<Nanoseconds>({3s, 2 * assumed.period, 2 * assumed.window}),
          {0s, std::max<Nanoseconds>(2s, assumed.period * 3 / 2)}};
}

TimingFit fit_timing(std::span<const ConditionStretch> stretches, std::vector<Reading> readings,
                     const MeterTiming& assumed, const TimingLimits& limits) {
  TimingFit fit{.period = assumed.period, .window = assumed.window};
  if (const auto refresh = keep_first_polls(readings, stretches.size())) {
    fit.slack = std::max<Nanoseconds>(0s, *refresh - assumed.period);
  }
  if (readings.size() < least_readings || stretches.size() < 2) {
    return fit;
  }
  Model model(stretches, readings);
  model.reweigh(std::ranges::min(search(model, limits), {}, &Trial::squares));
  std::vector<Trial> trials = search(model, limits);
  const Trial best = std::ranges::min(trials, {}, &Trial::squares);
  const Model::Residuals residuals = model.residuals(best);
  const double most_squares =
      best.squares * (1 + chi_squared / residuals.independent) + 1e-9 * model.total_squares();
  std::erase_if(trials, [&](const Trial& trial) { return trial.squares > most_squares; });

  fit.window = from_seconds(best.window_s);
  fit.lag = from_seconds(best.lag_s);
  fit.window_range = range_of(trials, &Trial::window_s);
  fit.lag_range = range_of(trials, &Trial::lag_s);
  fit.r_squared = residuals.r_squared;
  fit.noise_w = std::sqrt(residuals.variances[0]);
  fit.rise_w = residuals.levels_w[1] - residuals.levels_w[0];
  fit.responds =
      fit.r_squared >= least_r_squared &&
      fit.r_squared * residuals.independent >= least_response_t * least_response_t * (1 - fit.r_squared);

  const Nanoseconds tolerance = std::max(assumed.period, fit.window) / 2;
  const bool is_narrow = fit.window_range.high - fit.window_range.low < tolerance &&
                         fit.lag_range.high - fit.lag_range.low < tolerance;
  const bool fits_as_assumed =
      model.solve(std::max(shortest_window_s, to_seconds(assumed.window)), to_seconds(assumed.lag))
          .residual_squares <= most_squares;
  fit.is_used = fit.responds && (is_narrow || !fits_as_assumed || !limits.prefers_assumed);
  if (fit.is_used && !is_narrow) {
    // Wherever in its range the window lies, a reading that is counted has seen one phase only.
    const Trial earliest =
        std::ranges::max(trials, {}, [](const Trial& trial) { return trial.lag_s + trial.window_s; });
    fit.lag = fit.lag_range.low;
    fit.slack +=
        std::max<Nanoseconds>(0s, from_seconds(earliest.lag_s + earliest.window_s) - fit.lag - fit.window);
  }
  return fit;
}

TimingFit fit_to_switches(std::span<const Instant> switches, const std::vector<Reading>& readings,
                          const MeterTiming& assumed) {
  TimingLimits limits = TimingLimits::around(assumed);
  limits.prefers_assumed = false;
  const auto fit_with = [&](Nanoseconds overrun) {
    std::vector<ConditionStretch> stretches;
    for (std::size_t index = 1; index < switches.size(); ++index) {
      const bool is_on = index % 2 == 0;
      stretches.push_back(
          {{switches[index - 1] + (is_on ? 0s : overrun), switches[index] + (is_on ? overrun : 0s)},
           is_on ? 1U : 0U});
    }
    return fit_timing(stretches, readings, assumed, limits);
  };
  // A GPU finishes the work in its queue after it is paused, which would pass for a longer window.
  const TimingFit prompt = fit_with(0s);
  TimingFit best = prompt;
  for (Nanoseconds overrun = overrun_step; prompt.responds && overrun <= longest_overrun;
       overrun += overrun_step) {
    best = std::ranges::max(best, fit_with(overrun), {}, &TimingFit::r_squared);
  }
  return 1 - best.r_squared < most_left_by_overrun * (1 - prompt.r_squared) ? best : prompt;
}

}  // namespace wattbench
