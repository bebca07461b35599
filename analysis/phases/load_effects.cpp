#include "analysis/phases/load_effects.hpp"

#include <cmath>
#include <vector>

#include "analysis/stats/least_squares.hpp"

namespace wattbench {

std::set<std::string> parts_at_work(const Condition& condition) {
  std::set<std::string> parts;
  for (const LoadSpec& load : condition.loads) {
    if (load.is_on_gpu()) {
      parts.insert(load.waking_baseline);
    } else if (load.component != awake_condition) {
      parts.insert(load.family);
    }
  }
  return parts;
}

std::map<std::string, Estimate> effects_of_parts(std::span<const PartsObservation> observations) {
  std::map<std::string, std::size_t> unknowns;
  for (const PartsObservation& observation : observations) {
    for (const std::string& part : observation.parts) {
      unknowns.try_emplace(part, unknowns.size());
    }
  }
  if (constexpr std::size_t least_spare = 2;
      unknowns.empty() || observations.size() < unknowns.size() + least_spare) {
    return {};
  }
  LeastSquares fit(unknowns.size());
  for (const PartsObservation& observation : observations) {
    std::vector<LeastSquares::Term> terms;
    terms.reserve(observation.parts.size());
    for (const std::string& part : observation.parts) {
      terms.push_back({unknowns.at(part), 1});
    }
    fit.add(terms, observation.watts);
  }
  const LeastSquares::Solution solution = fit.solve();
  const std::vector<double> variances = fit.unit_variances();
  const auto degrees_of_freedom = static_cast<double>(observations.size() - unknowns.size());
  std::map<std::string, Estimate> effects;
  for (const auto& [part, index] : unknowns) {
    effects[part] = {solution.unknowns[index],
                     std::sqrt(variances[index] * solution.residual_squares / degrees_of_freedom),
                     degrees_of_freedom};
  }
  return effects;
}

}  // namespace wattbench
