#include "analysis/audit/relative_timing.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace wattbench {
namespace {

constexpr std::size_t least_timing_pairs = 12;
/// More pairs than this take longer, and hardly improve the fit.
constexpr std::size_t most_timing_pairs = 1500;
/// How much further than a few periods the first search reaches, and the second.
constexpr double near_search_s = 1;
constexpr double far_search_s = 10;
/// A difference of this share of the variance may be floating-point error.
constexpr double arithmetic_share = 1e-9;
constexpr double least_timing_r_squared = 0.5;
/// A place is ruled out if its excess of squared error is this many times the root of the summed squares of
/// that excess in the separate stretches. Near the best place, that is about three standard errors away. Far
/// from it, it takes three changes of load.
constexpr double least_excess_ratio = 1.5;

struct PlaceTrial {
  WindowPlace place;
  double squares = 0;
  /// The squared error in each stretch of time. Errors in different stretches are nearly independent.
  std::vector<double> stretch_squares;
};

const PlaceTrial& best_of(const std::vector<PlaceTrial>& trials) {
  return *std::ranges::min_element(trials, {}, &PlaceTrial::squares);
}

struct PlaceLimits {
  double longest_window_s = 0;
  Interval delays_s;
};

class PlaceSearch {
 public:
  explicit PlaceSearch(const SignalPair& signals)
      : signals_(signals),
        longest_s_(std::max({signals.channel().period_s(), signals.channel().window_s(),
                             signals.reference().period_s(), signals.reference().window_s()})),
        cells_(signals.usable_cells(signals.stated(), longest_s_)) {
    if (cells_.size() > most_timing_pairs) {
      keep_informative_cells();
    }
  }

  [[nodiscard]] bool has_enough_pairs() const { return cells_.size() >= least_timing_pairs; }

  /// Returns limits that reach this much further than a few periods or windows.
  [[nodiscard]] PlaceLimits limits_beyond(double extra_s) const {
    const double stated_s = signals_.stated().delay_s;
    return {4 * longest_s_ + extra_s,
            {stated_s - 2 * longest_s_ - std::min(extra_s, 2.0), stated_s + 4 * longest_s_ + extra_s}};
  }

  /// Tries a coarse grid, and then ever finer ones round the best place so far.
  std::vector<PlaceTrial> run(const PlaceLimits& limits) {
    constexpr int coarse_delays = 24;
    const double coarse_step_s = (limits.delays_s.high - limits.delays_s.low) / coarse_delays;
    std::vector<PlaceTrial> trials;
    for (const double share : {0.0, 0.06, 0.15, 0.4, 1.0}) {
      for (int step = 0; step <= coarse_delays; ++step) {
        trials.push_back(
            attempt({share * limits.longest_window_s, limits.delays_s.low + step * coarse_step_s}));
      }
    }
    WindowPlace step{std::max(best_of(trials).place.window_s / 2, limits.longest_window_s / 16),
                     coarse_step_s * 0.6};
    for (int round = 0; round < 8; ++round) {
      refine(trials, limits, step);
      step = {step.window_s * 0.6, step.delay_s * 0.6};
    }
    prefer_whole_periods(trials);
    return trials;
  }

 private:
  [[nodiscard]] PairLine line_at(WindowPlace place) {
    pairs_.resize(cells_.size());
    for (std::size_t index = 0; index < cells_.size(); ++index) {
      pairs_[index] = signals_.pair_at(cells_[index], place);
      pairs_[index].weight_s = 1;
    }
    PairLine line = fit_pair_line(pairs_);
    // Under a load that alternates, a channel that is half a cycle late would fit with a negative gain.
    if (line.gain * line.mean.channel_w * line.mean.reference_w < 0) {
      line.gain = line.r_squared = 0;
    }
    return line;
  }

  /// Only the readings near a change of power say anything about timing.
  void keep_informative_cells() {
    const WindowPlace wide{limits_beyond(far_search_s).longest_window_s, signals_.stated().delay_s};
    const auto change_w = [&](const PowerSignal::Cell& cell) {
      return std::abs(signals_.pair_at({cell.centre_s + wide.window_s / 2}, wide).power.reference_w -
                      signals_.pair_at({cell.centre_s - wide.window_s / 2}, wide).power.reference_w);
    };
    const double least_w = change_w(std::ranges::max(cells_, {}, change_w)) / 20;
    std::erase_if(cells_, [&](const PowerSignal::Cell& cell) { return change_w(cell) < least_w; });
    const double stride = std::max(1.0, static_cast<double>(cells_.size()) / most_timing_pairs);
    const std::size_t kept = std::min(cells_.size(), most_timing_pairs);
    for (std::size_t index = 0; index < kept; ++index) {
      cells_[index] = cells_[static_cast<std::size_t>(static_cast<double>(index) * stride)];
    }
    cells_.resize(kept);
  }

  /// Two columns that were logged in step fit equally well over a whole period of delays. The simplest of
  /// those places is the stated window, a whole number of periods late.
  void prefer_whole_periods(std::vector<PlaceTrial>& trials) {
    const PlaceTrial& best = best_of(trials);
    const double late_s = best.place.delay_s - signals_.stated().delay_s;
    PlaceTrial whole = attempt({signals_.stated().window_s,
                                best.place.delay_s - std::remainder(late_s, signals_.channel().period_s())});
    if (whole.squares <= best.squares + arithmetic_share) {
      whole.squares = std::min(whole.squares, best.squares);
      trials.insert(trials.begin(), std::move(whole));
    }
  }

  void refine(std::vector<PlaceTrial>& trials, const PlaceLimits& limits, WindowPlace step) {
    const WindowPlace centre = best_of(trials).place;
    for (int across = -2; across <= 2; ++across) {
      for (int along = -2; along <= 2; ++along) {
        trials.push_back(attempt(
            {std::clamp(centre.window_s + across * step.window_s, 0.0, limits.longest_window_s),
             std::clamp(centre.delay_s + along * step.delay_s, limits.delays_s.low, limits.delays_s.high)}));
      }
    }
  }

  /// The error is a share of the channel's variance, because that variance can itself depend on the place.
  PlaceTrial attempt(WindowPlace place) {
    const PairLine line = line_at(place);
    PlaceTrial trial{place, 1 - line.r_squared, {}};
    double stretch_end_s = -HUGE_VAL;
    for (std::size_t index = 0; index < cells_.size(); ++index) {
      if (cells_[index].centre_s >= stretch_end_s) {
        stretch_end_s = cells_[index].centre_s + 1.5 * longest_s_;
        trial.stretch_squares.push_back(0);
      }
      const double residual_w = line.residual_w(pairs_[index].power);
      trial.stretch_squares.back() += residual_w * residual_w;
    }
    const double total = std::reduce(trial.stretch_squares.begin(), trial.stretch_squares.end());
    for (double& squares : trial.stretch_squares) {
      squares *= total > 0 ? trial.squares / total : 0;
    }
    return trial;
  }

  const SignalPair& signals_;
  double longest_s_;
  std::vector<PowerSignal::Cell> cells_;
  std::vector<PairedPower> pairs_;
};

bool is_ruled_out(const PlaceTrial& trial, const PlaceTrial& best) {
  double spread = 0;
  for (std::size_t index = 0; index < trial.stretch_squares.size(); ++index) {
    spread += std::pow(trial.stretch_squares[index] - best.stretch_squares[index], 2);
  }
  return trial.squares - best.squares > least_excess_ratio * std::sqrt(spread) + arithmetic_share;
}

/// Returns a time at the best place, with its range over the allowed places, widened on each side.
template <typename TimeOf>
FittedTime fitted_time(const std::vector<PlaceTrial>& allowed, WindowPlace best, double widening_s,
                       TimeOf time_of) {
  Interval range_s{time_of(best), time_of(best)};
  for (const PlaceTrial& trial : allowed) {
    range_s.include(time_of(trial.place));
  }
  return {time_of(best), {range_s.low - widening_s, range_s.high + widening_s}};
}

/// Returns the trials that the readings allow, or none if those do not pin the delay down within the limits.
std::vector<PlaceTrial> allowed_trials(std::vector<PlaceTrial> trials, const PlaceLimits& limits) {
  const PlaceTrial best = best_of(trials);
  std::erase_if(trials, [&](const PlaceTrial& trial) { return is_ruled_out(trial, best); });
  const Interval delays_s =
      fitted_time(trials, best.place, 0, [](WindowPlace place) { return place.delay_s; }).range_s;
  constexpr double arithmetic_error_s = 1e-6;
  const bool is_pinned = delays_s.low > limits.delays_s.low + arithmetic_error_s &&
                         delays_s.high < limits.delays_s.high - arithmetic_error_s &&
                         delays_s.high - delays_s.low < (limits.delays_s.high - limits.delays_s.low) / 3;
  return is_pinned && 1 - best.squares >= least_timing_r_squared ? trials : std::vector<PlaceTrial>{};
}

/// A load that repeats fits as well a whole cycle later, so a far place is taken only if it is clearly
/// better.
std::vector<PlaceTrial> search_near_and_far(const SignalPair& signals) {
  PlaceSearch search(signals);
  if (!search.has_enough_pairs()) {
    return {};
  }
  const PlaceLimits near_limits = search.limits_beyond(near_search_s);
  const PlaceLimits far_limits = search.limits_beyond(far_search_s);
  std::vector<PlaceTrial> near = allowed_trials(search.run(near_limits), near_limits);
  std::vector<PlaceTrial> far = search.run(far_limits);
  if (!near.empty() && !is_ruled_out(best_of(near), best_of(far))) {
    return near;
  }
  return allowed_trials(std::move(far), far_limits);
}

}  // namespace

std::optional<RelativeTiming> fit_relative_timing(const SignalPair& signals) {
  const std::vector<PlaceTrial> trials = search_near_and_far(signals);
  if (trials.empty()) {
    return std::nullopt;
  }
  const PlaceTrial& best = best_of(trials);

  // Neither signal shows what happens between two of its readings. The reference's window blurs its side of
  // a pair, and a channel that reports less often cannot be blurred to match.
  const PowerSignal& channel = signals.channel();
  const PowerSignal& reference = signals.reference();
  const double delay_error_s = std::min(channel.period_s(), reference.period_s()) / 2;
  const double window_error_s =
      std::max(reference.period_s(), std::min(reference.window_s(), channel.period_s()));
  const auto delay_of = [&](WindowPlace place) { return place.delay_s + channel.report_after_s(); };
  RelativeTiming found{best.place, {.delay = fitted_time(trials, best.place, delay_error_s, delay_of)}};
  FittedTime window =
      fitted_time(trials, best.place, window_error_s, [](WindowPlace place) { return place.window_s; });
  window.range_s.low = std::max(0.0, window.range_s.low);
  if (window.range_s.high - window.range_s.low <= 2.5 * std::max(window.value_s, channel.period_s())) {
    found.timing.window = window;
    found.timing.lag = fitted_time(trials, best.place, delay_error_s + window_error_s / 2,
                                   [&](WindowPlace place) { return delay_of(place) - place.window_s / 2; });
  } else {
    found.timing.lag = fitted_time(trials, best.place, delay_error_s, [&](WindowPlace place) {
      return delay_of(place) - channel.window_s() / 2;
    });
  }
  return found;
}

}  // namespace wattbench
