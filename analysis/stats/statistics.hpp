#pragma once

#include <functional>
#include <optional>
#include <span>

#include "analysis/stats/least_squares.hpp"
#include "domain/results/results.hpp"

namespace wattbench {

double mean_of(std::span<const double> values);

template <typename Items, typename Projection>
double mean_by(const Items& items, Projection value_of) {
  double sum = 0;
  for (const auto& item : items) {
    sum += std::invoke(value_of, item);
  }
  return sum / static_cast<double>(items.size());
}

/// A value whose error follows Student's t.
struct Estimate {
  double value = 0;
  double standard_error = 0;
  double degrees_of_freedom = 0;

  /// Returns the distance from the value to the one-sided bound that leaves probability `tail` beyond it.
  [[nodiscard]] double reach(double tail) const;
  [[nodiscard]] Interval interval_95(double widening = 0, double alpha = single_look_alpha) const;
  /// Tests this at the 5 % level.
  [[nodiscard]] bool differs_from_zero() const;
};

/// Estimates the mean of at least two independent values.
Estimate estimate_of(std::span<const double> values);
/// Estimates the slope of a straight line through at least three points.
Estimate slope_of(std::span<const Point> points);
/// Subtracts two independent estimates, with Welch's degrees of freedom.
Estimate difference_of(const Estimate& left, const Estimate& right);

/// Returns `most_rounding_w` if the values are all equal, because rounding then hides their spread. Otherwise
/// it returns zero.
double hidden_by_tie_w(std::span<const double> values_w, double most_rounding_w);

// A campaign that chose when to stop passes a lower `alpha` to the functions below, so that their intervals
// still hold the true value 95 % of the time.

/// Returns the 95 % t interval of the mean, widened on each side. A single value has none.
std::optional<Interval> interval_95(std::span<const double> values_w, double widening_w,
                                    double alpha = single_look_alpha);

/// The 95 % interval of an amount such as time, power or energy, given the half-width that a symmetric
/// interval would have. An amount cannot change sign. Where the symmetric interval would reach zero, it is
/// taken on the log scale instead (the delta method): value * exp(+-half_width / value). Each end starts from
/// the value moved by `rounding`. If the `observed` values have both signs, the amount is really a
/// difference, and may reach zero.
Interval interval_of_amount(double value, double half_width, double rounding,
                            std::span<const double> observed);

/// The 95 % interval of the mean of independent amounts. There is none for a single value, or if the values
/// are identical and `rounding` is zero.
std::optional<Interval> interval_of_amount(std::span<const double> values, double rounding,
                                           double alpha = single_look_alpha);

/// The mean of y over the mean of x, with Fieller's 95 % interval (Fieller, 1954). There is none for a single
/// pair, or if the mean of x could be zero.
Mean ratio_of_means(std::span<const Point> pairs, double alpha = single_look_alpha);

/// The mean of y over the mean of x, for amounts whose means must be positive, with a 95 % interval on the
/// log scale. There is no interval for a single pair.
Mean ratio_of_amounts(std::span<const Point> pairs, double alpha = single_look_alpha);

/// Adds an error that is independent of the one that the interval around this value covers, in quadrature.
std::optional<Interval> with_independent_error(const std::optional<Interval>& interval, double value,
                                               double error);

/// Whether the ends differ by more than floating-point error.
bool has_width(Interval interval);

/// Interpolates linearly between at least two points in order of x, and extrapolates beyond their ends.
double interpolate(std::span<const Point> curve, double x);

std::vector<double> values_of(const ByBlock& by_block);
inline double mean_of(const ByBlock& by_block) { return mean_of(values_of(by_block)); }

/// Returns `left + weight * right`, in the blocks that both have.
ByBlock combine(const ByBlock& left, double weight, const ByBlock& right);

}  // namespace wattbench
