#include "opencl/map/analysis/sureness.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "opencl/map/analysis/blend.hpp"

namespace wattbench::mapping {
namespace {

/// The odds fall as a power of 1 + ln(relative cost) / this. A power suits the heavy tails of a ranking's
/// errors: a processor that was expected to cost ten times as much is still sometimes the best.
constexpr double typical_log_gap = 0.25;
constexpr std::array sharpnesses{0.0, 0.25, 0.5, 0.75, 1.0, 1.4, 2.0, 2.8, 4.0, 5.6, 8.0};
/// This much probability is spread evenly, because hundreds of trials cannot show that errors are rarer.
constexpr double least_doubt = 0.02;
constexpr double least_midpoint = 1e-3;

std::vector<double> handicaps_of(std::span<const double> costs) {
  const double least = std::ranges::min(costs);
  std::vector<double> handicaps(costs.size());
  std::ranges::transform(costs, handicaps.begin(),
                         [&](double cost) { return std::log1p(std::log(cost / least) / typical_log_gap); });
  return handicaps;
}

std::vector<double> chances_from(const Sureness& sureness, double novelty, std::vector<double> handicaps) {
  const double sharpness =
      std::lerp(sureness.far_sharpness, sureness.near_sharpness, nearness(novelty, sureness.midpoint));
  for (double& each : handicaps) {
    each = std::exp(-sharpness * each);
  }
  const double sum = std::accumulate(handicaps.begin(), handicaps.end(), 0.0);
  for (double& each : handicaps) {
    each = std::lerp(each / sum, 1 / static_cast<double>(handicaps.size()), least_doubt);
  }
  return handicaps;
}

}  // namespace

std::vector<double> relative_costs(std::span<const double> log_costs) {
  const double least = std::ranges::min(log_costs);
  std::vector<double> costs(log_costs.size());
  std::ranges::transform(log_costs, costs.begin(), [&](double log) { return std::exp(log - least); });
  return costs;
}

std::vector<double> chances_of_being_best(const Sureness& sureness, double novelty,
                                          std::span<const double> costs) {
  return chances_from(sureness, novelty, handicaps_of(costs));
}

Sureness fit_sureness(const std::vector<Outcome>& outcomes) {
  if (outcomes.empty()) {
    return {};
  }
  std::vector<double> novelties;
  std::vector<std::vector<double>> handicaps;
  for (const Outcome& outcome : outcomes) {
    novelties.push_back(outcome.novelty);
    handicaps.push_back(handicaps_of(outcome.relative_cost));
  }
  std::ranges::sort(novelties);
  const double midpoint = std::max(novelties[novelties.size() / 2], least_midpoint);

  Sureness best;
  double best_likelihood = -std::numeric_limits<double>::infinity();
  for (const double near : sharpnesses) {
    for (const double far : sharpnesses) {
      if (far > near) {
        break;
      }
      const Sureness sureness{near, far, midpoint};
      double likelihood = 0;
      for (std::size_t place = 0; place < outcomes.size(); ++place) {
        const Outcome& outcome = outcomes[place];
        likelihood += std::log(chances_from(sureness, outcome.novelty, handicaps[place])[outcome.best]);
      }
      if (likelihood > best_likelihood) {
        best_likelihood = likelihood;
        best = sureness;
      }
    }
  }
  return best;
}

}  // namespace wattbench::mapping
