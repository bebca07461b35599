#pragma once

#include <map>
#include <set>
#include <span>
#include <string>

#include "analysis/stats/statistics.hpp"
#include "domain/campaign/condition.hpp"

namespace wattbench {

/// Names the parts of the machine that a condition puts to work. All the loads of a GPU wake it alike. The
/// baseline `awake` does too little to count.
std::set<std::string> parts_at_work(const Condition& condition);

/// Some watts that were seen while, or just after, these parts of the machine were at work.
struct PartsObservation {
  std::set<std::string> parts;
  double watts = 0;
};

/// Estimates the watts that each part adds, by least squares. The result is empty if the observations are too
/// few to show their own noise.
std::map<std::string, Estimate> effects_of_parts(std::span<const PartsObservation> observations);

}  // namespace wattbench
