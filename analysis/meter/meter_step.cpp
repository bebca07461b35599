#include "analysis/meter/meter_step.hpp"

#include <cmath>
#include <numeric>
#include <set>

namespace wattbench {
namespace {

/// Meters step by such numbers as 2, 5, 10 and 25. Any other common factor is chance.
std::int64_t round_factor_of(std::int64_t number) {
  std::int64_t factor = 1;
  for (; number % 10 == 0; number /= 10) {
    factor *= 10;
  }
  for (const std::int64_t last : {25, 5, 2}) {
    if (number % last == 0) {
      return factor * last;
    }
  }
  return factor;
}

}  // namespace

MeterStep step_of(std::span<const ValueCounts* const> conditions, double printed_step_w) {
  std::int64_t common = 0;
  std::int64_t least_move = 0;
  for (const ValueCounts* values : conditions) {
    std::set<std::int64_t> multiples;
    for (const auto& [value, count] : values->counts()) {
      const double multiple = std::round(value / printed_step_w);
      if (constexpr double most = 1e15;
          std::abs(value / printed_step_w - multiple) > 1e-3 || std::abs(multiple) > most) {
        return {printed_step_w};
      }
      common = std::gcd(common, *multiples.insert(static_cast<std::int64_t>(multiple)).first);
      if (common == 1) {
        return {printed_step_w};
      }
    }
    for (auto low = multiples.begin(); low != multiples.end() && std::next(low) != multiples.end(); ++low) {
      least_move = std::gcd(least_move, *std::next(low) - *low);
    }
  }
  const std::int64_t factor = common == 0 ? 1 : round_factor_of(common);
  const double step_w = static_cast<double>(factor) * printed_step_w;
  // A few steady levels can be round by chance, and assuming a large step would leave their verdicts
  // inconclusive.
  if (factor == 1 || step_w <= 1 || least_move == factor) {
    return {step_w};
  }
  return {printed_step_w, least_move == 0 ? std::optional(step_w) : std::nullopt};
}

}  // namespace wattbench
