#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "opencl/map/analysis/neighbours.hpp"
#include "opencl/map/analysis/predictor.hpp"
#include "opencl/map/model/lists.hpp"

namespace wattbench::mapping {
namespace {

/// The odds fall as a power of 1 + ln(relative cost) / this. A power suits the heavy tails of a ranking's
/// errors: a processor that was expected to cost ten times as much is still sometimes the best.
constexpr double typical_log_gap = 0.25;
constexpr std::array sharpnesses{0.0, 0.25, 0.5, 0.75, 1.0, 1.4, 2.0, 2.8, 4.0, 5.6, 8.0};
/// This much probability is spread evenly, because hundreds of trials cannot show that errors are rarer.
constexpr double least_error_chance = 0.02;
constexpr double least_midpoint = 1e-3;

std::vector<double> penalties_of(std::span<const double> costs) {
  const double least = std::ranges::min(costs);
  return transformed(costs,
                     [&](double cost) { return std::log1p(std::log(cost / least) / typical_log_gap); });
}

std::vector<double> chances_from(const Confidence& confidence, double novelty,
                                 std::vector<double> penalties) {
  const double sharpness =
      std::lerp(confidence.far_sharpness, confidence.near_sharpness, nearness(novelty, confidence.midpoint));
  for (double& each : penalties) {
    each = std::exp(-sharpness * each);
  }
  const double sum = std::accumulate(penalties.begin(), penalties.end(), 0.0);
  for (double& each : penalties) {
    each = std::lerp(each / sum, 1 / static_cast<double>(penalties.size()), least_error_chance);
  }
  return penalties;
}

}  // namespace

std::vector<double> relative_costs(std::span<const double> log_costs) {
  const double least = std::ranges::min(log_costs);
  return transformed(log_costs, [&](double log) { return std::exp(log - least); });
}

std::vector<double> chances_of_being_best(const Confidence& confidence, double novelty,
                                          std::span<const double> costs) {
  return chances_from(confidence, novelty, penalties_of(costs));
}

Confidence fit_confidence(const std::vector<Outcome>& outcomes) {
  if (outcomes.empty()) {
    return {};
  }
  const auto penalties =
      transformed(outcomes, [](const Outcome& each) { return penalties_of(each.relative_cost); });
  std::vector<double> novelties = transformed(outcomes, &Outcome::novelty);
  std::ranges::sort(novelties);
  const double midpoint = std::max(novelties[novelties.size() / 2], least_midpoint);

  Confidence best;
  double best_likelihood = -std::numeric_limits<double>::infinity();
  for (const double near : sharpnesses) {
    for (const double far : sharpnesses) {
      if (far > near) {
        break;
      }
      const Confidence confidence{near, far, midpoint};
      double likelihood = 0;
      for (std::size_t index = 0; index < outcomes.size(); ++index) {
        const Outcome& outcome = outcomes[index];
        likelihood += std::log(chances_from(confidence, outcome.novelty, penalties[index])[outcome.best]);
      }
      if (likelihood > best_likelihood) {
        best_likelihood = likelihood;
        best = confidence;
      }
    }
  }
  return best;
}

}  // namespace wattbench::mapping
