#include "analysis/stats/statistics.hpp"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <ranges>
#include <vector>

namespace wattbench {
namespace {

/// The value must be positive. The lower end is zero only if rounding could account for the whole value.
Interval log_scale_interval(double value, double half_width, double rounding) {
  const double least = value - rounding;
  const double most = value + rounding;
  return {least > 0 ? least * std::exp(-half_width / least) : 0, most * std::exp(half_width / most)};
}

}  // namespace

double mean_of(std::span<const double> values) { return mean_by(values, std::identity{}); }

double Estimate::reach(double tail) const {
  // Long double is several times slower, and only a few digits are needed.
  using Quick = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
  return standard_error *
         quantile(complement(boost::math::students_t_distribution<double, Quick>(degrees_of_freedom), tail));
}

Interval Estimate::interval_95(double widening, double alpha) const {
  const double half = reach(alpha / 2) + widening;
  return {value - half, value + half};
}

bool Estimate::differs_from_zero() const { return std::abs(value) > reach(0.025); }

Estimate estimate_of(std::span<const double> values) {
  const auto count = static_cast<double>(values.size());
  const double mean = mean_of(values);
  return {mean,
          std::sqrt(mean_by(values, [mean](double value) { return (value - mean) * (value - mean); }) /
                    (count - 1)),
          count - 1};
}

Estimate slope_of(std::span<const Point> points) {
  const Point mean{mean_by(points, &Point::x), mean_by(points, &Point::y)};
  const double spread = mean_by(points, [&](Point point) { return (point.x - mean.x) * (point.x - mean.x); });
  const double slope =
      mean_by(points, [&](Point point) { return (point.x - mean.x) * (point.y - mean.y); }) / spread;
  const double variance = mean_by(
      points, [&](Point point) { return std::pow(point.y - mean.y - slope * (point.x - mean.x), 2); });
  const double degrees = static_cast<double>(points.size()) - 2;
  return {slope, std::sqrt(variance / spread / degrees), degrees};
}

Estimate difference_of(const Estimate& left, const Estimate& right) {
  const double first = left.standard_error * left.standard_error;
  const double second = right.standard_error * right.standard_error;
  const double spread = first * first / left.degrees_of_freedom + second * second / right.degrees_of_freedom;
  return {left.value - right.value, std::sqrt(first + second),
          spread > 0 ? (first + second) * (first + second) / spread : 1};
}

double hidden_by_tie_w(std::span<const double> values_w, double most_rounding_w) {
  constexpr double arithmetic_error_w = 1e-9;
  const bool are_tied =
      values_w.size() > 1 && std::ranges::max(values_w) - std::ranges::min(values_w) < arithmetic_error_w;
  return are_tied ? most_rounding_w : 0;
}

std::optional<Interval> interval_95(std::span<const double> values_w, double widening_w, double alpha) {
  return values_w.size() < 2 ? std::nullopt
                             : std::optional(estimate_of(values_w).interval_95(widening_w, alpha));
}

Interval interval_of_amount(double value, double half_width, double rounding,
                            std::span<const double> observed) {
  const auto [least, most] = std::ranges::minmax(observed);
  if (std::abs(value) > half_width + rounding || value == 0 || (least < 0 && most > 0)) {
    return {value - half_width - rounding, value + half_width + rounding};
  }
  const Interval size = log_scale_interval(std::abs(value), half_width, rounding);
  // A clamp that is on backwards makes every reading negative.
  return value > 0 ? size : Interval{-size.high, -size.low};
}

std::optional<Interval> interval_of_amount(std::span<const double> values, double rounding, double alpha) {
  if (values.size() < 2) {
    return std::nullopt;
  }
  const Estimate mean = estimate_of(values);
  const Interval interval = interval_of_amount(mean.value, mean.reach(alpha / 2), rounding, values);
  return has_width(interval) ? std::optional(interval) : std::nullopt;
}

std::optional<Interval> with_independent_error(const std::optional<Interval>& interval, double value,
                                               double error) {
  if (!interval || error == 0) {
    return interval;
  }
  return Interval{value - std::hypot(value - interval->low, error),
                  value + std::hypot(interval->high - value, error)};
}

bool has_width(Interval interval) {
  constexpr double relative_arithmetic_error = 1e-12;
  return interval.high - interval.low > relative_arithmetic_error * std::abs(interval.high);
}

Mean ratio_of_amounts(std::span<const Point> pairs, double alpha) {
  const Point mean{mean_by(pairs, &Point::x), mean_by(pairs, &Point::y)};
  Mean ratio{mean.y / mean.x};
  if (pairs.size() > 1) {
    // To first order, the error of the ratio is the mean of these terms.
    std::vector<double> errors(pairs.size());
    std::ranges::transform(pairs, errors.begin(),
                           [&](Point pair) { return (pair.y - ratio.value * pair.x) / mean.x; });
    ratio.interval = log_scale_interval(ratio.value, estimate_of(errors).reach(alpha / 2), 0);
  }
  return ratio;
}

Mean ratio_of_means(std::span<const Point> pairs, double alpha) {
  const Point mean{mean_by(pairs, &Point::x), mean_by(pairs, &Point::y)};
  Mean ratio{mean.y / mean.x};
  if (pairs.size() < 2) {
    return ratio;
  }
  const double degrees = static_cast<double>(pairs.size()) - 1;
  const double scale = std::pow(Estimate{0, 1, degrees}.reach(alpha / 2), 2) / degrees;
  const auto spread = [&](double Point::* first, double Point::* second) {
    return mean.*first * mean.*second - scale * mean_by(pairs, [&](Point pair) {
                                          return (pair.*first - mean.*first) * (pair.*second - mean.*second);
                                        });
  };
  // The ratios r for which y - r x could be zero lie between the roots of xx r^2 - 2 xy r + yy.
  const double xx = spread(&Point::x, &Point::x);
  const double xy = spread(&Point::x, &Point::y);
  if (xx > 0) {
    const double half = std::sqrt(std::max(0.0, xy * xy - xx * spread(&Point::y, &Point::y)));
    ratio.interval = {(xy - half) / xx, (xy + half) / xx};
  }
  return ratio;
}

double interpolate(std::span<const Point> curve, double x) {
  const auto high = std::ranges::lower_bound(curve.begin() + 1, curve.end() - 1, x, {}, &Point::x);
  const auto low = std::prev(high);
  return low->y + (high->y - low->y) * (x - low->x) / (high->x - low->x);
}

std::vector<double> values_of(const ByBlock& by_block) {
  const auto values = std::views::values(by_block);
  return {values.begin(), values.end()};
}

ByBlock combine(const ByBlock& left, double weight, const ByBlock& right) {
  ByBlock sum;
  for (const auto& [block, value] : left) {
    if (const auto other = right.find(block); other != right.end()) {
      sum.emplace_hint(sum.end(), block, value + weight * other->second);
    }
  }
  return sum;
}

}  // namespace wattbench
