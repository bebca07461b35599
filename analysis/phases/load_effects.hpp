#pragma once

#include <map>
#include <set>
#include <span>
#include <string>

#include "analysis/stats/statistics.hpp"

namespace wattbench {

/// Some watts that were seen while, or just after, these parts of the machine were at work.
struct PartsObservation {
  std::set<std::string> parts;
  double watts = 0;
};

/// Estimates the watts that each part adds, by least squares. The result is empty if the observations are too
/// few to show their own noise.
std::map<std::string, Estimate> effects_of_parts(std::span<const PartsObservation> observations);

}  // namespace wattbench
