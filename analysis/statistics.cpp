#include "analysis/statistics.hpp"

#include <boost/math/distributions/students_t.hpp>
#include <cmath>

namespace wattbench {

double mean_of(std::span<const double> values) { return mean_by(values, std::identity{}); }

double t_reach(std::span<const double> values, double tail) {
  const auto count = static_cast<double>(values.size());
  const double mean = mean_of(values);
  double squares = 0;
  for (const double value : values) {
    squares += (value - mean) * (value - mean);
  }
  const double standard_error = std::sqrt(squares / (count - 1) / count);
  return standard_error * quantile(complement(boost::math::students_t(count - 1), tail));
}

std::optional<WattRange> interval_95(std::span<const double> values_w, double widening_w) {
  if (values_w.size() < 2) {
    return std::nullopt;
  }
  const double mean_w = mean_of(values_w);
  const double reach_w = t_reach(values_w, 0.025) + widening_w;
  return WattRange{mean_w - reach_w, mean_w + reach_w};
}

}  // namespace wattbench
