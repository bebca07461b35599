#include "domain/results/interval.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace wattbench {

std::string interval_text(Interval interval, int decimals) {
  const double steps_per_unit = std::pow(10.0, decimals);
  double low_steps = std::round(interval.low * steps_per_unit);
  double high_steps = std::round(interval.high * steps_per_unit);
  if (low_steps == high_steps) {
    low_steps = std::floor(interval.low * steps_per_unit);
    high_steps = std::max(std::ceil(interval.high * steps_per_unit), low_steps + 1);
  }
  // Adding zero turns -0.0 into 0.0.
  const auto text_of = [&](double steps) {
    return fmt::format("{:.{}f}", steps / steps_per_unit + 0.0, decimals);
  };
  const bool would_reach_zero = interval.low > 0 && low_steps == 0;
  if (would_reach_zero) {
    const double leading_digit_unit = std::pow(10.0, std::floor(std::log10(interval.low)));
    return fmt::format("{:.1g} to {}", std::floor(interval.low / leading_digit_unit) * leading_digit_unit,
                       text_of(high_steps));
  }
  return fmt::format("{} to {}", text_of(low_steps), text_of(high_steps));
}

}  // namespace wattbench
