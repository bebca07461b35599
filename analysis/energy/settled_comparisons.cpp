#include "analysis/energy/settled_comparisons.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "analysis/stats/statistics.hpp"

namespace wattbench {
namespace {

/// A difference is clear if it is this many times the half-width of its interval. Stopping as soon as an
/// interval left out zero would find differences that are not there.
constexpr double clear_half_widths = 2;

/// On the log scale, a ratio is a difference and a relative precision is an absolute one. A clamp that is on
/// backwards makes every amount negative.
ByBlock logarithms_of(ByBlock amounts) {
  for (auto& [block, amount] : amounts) {
    amount = std::log(std::max(std::abs(amount), std::numeric_limits<double>::min()));
  }
  return amounts;
}

std::size_t runs_to_narrow(const ByBlock& logarithms, bool is_ratio, double alpha) {
  if (logarithms.size() < 2) {
    return 1;
  }
  const Estimate mean = estimate_of(values_of(logarithms));
  const double wanted =
      std::max(wanted_task_precision, is_ratio ? std::abs(mean.value) / clear_half_widths : 0);
  if (mean.reach(alpha / 2) <= wanted) {
    return 0;
  }
  // This is the size of sample for a known spread, with the usual allowance of z^2 / 2 for estimating it.
  constexpr double many_degrees = 1000;
  const double z = Estimate{0, 1, many_degrees}.reach(alpha / 2);
  const auto runs = static_cast<double>(logarithms.size());
  const double needed = runs * std::pow(z * mean.standard_error / wanted, 2) + z * z / 2;
  return static_cast<std::size_t>(std::max(1.0, std::ceil(needed - runs)));
}

}  // namespace

std::vector<std::size_t> runs_to_settle(std::span<const ByBlock> group, double alpha) {
  std::vector<ByBlock> logarithms(group.size());
  std::ranges::transform(group, logarithms.begin(), logarithms_of);
  const auto lowest = std::ranges::min_element(
      logarithms, {}, [](const ByBlock& values) { return values.empty() ? HUGE_VAL : mean_of(values); });
  const bool has_rivals = std::ssize(group) - std::ranges::count(group, ByBlock{}) > 1;
  std::vector<std::size_t> runs;
  runs.reserve(group.size());
  for (const ByBlock& own : logarithms) {
    std::size_t more = has_rivals || own.empty() ? 0 : runs_to_narrow(own, false, alpha);
    for (const ByBlock* rival : {logarithms.data(), &*lowest}) {
      if (rival != &own && !rival->empty() && !own.empty()) {
        more = std::max(more, runs_to_narrow(combine(own, -1, *rival), true, alpha));
      }
    }
    runs.push_back(more);
  }
  return runs;
}

}  // namespace wattbench
