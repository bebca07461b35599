#include "opencl/map/analysis/wrapper.hpp"

#include <limits>

namespace wattbench::mapping {
namespace {

/// Features are compared with fixed parameters. The neighbours and the reach are fitted after the selection.
constexpr std::size_t wrapper_neighbours = 3;
constexpr double endless = std::numeric_limits<double>::infinity();
/// This bounds the time. Later features gain less than the trials can resolve.
constexpr std::size_t most_wrapped = 10;

}  // namespace

std::vector<std::size_t> wrap_features(const TrainingPart& part, Trials trials,
                                       std::vector<std::size_t> candidates) {
  std::vector<std::size_t> chosen;
  double least_loss = endless;
  while (!trials.empty() && !candidates.empty() && chosen.size() < most_wrapped) {
    std::vector<double> losses;
    for (const std::size_t candidate : candidates) {
      chosen.push_back(candidate);
      find_neighbours(part, chosen, wrapper_neighbours, trials);
      losses.push_back(score_of(part.examples, trials, wrapper_neighbours, endless).loss());
      chosen.pop_back();
    }
    const std::size_t best = cheapest(losses);
    if (losses[best] >= least_loss) {
      break;
    }
    least_loss = losses[best];
    chosen.push_back(candidates[best]);
    std::erase(candidates, chosen.back());
  }
  return chosen;
}

}  // namespace wattbench::mapping
