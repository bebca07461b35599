#pragma once

#include <optional>
#include <string>

#include "domain/results/results.hpp"

namespace wattbench {

/// Returns the row of a breakdown that a load's own watts go to. A user's program has a row of its own.
std::string breakdown_row_of(const LoadSpec& load);

struct LoadChoice {
  /// The measured condition with the most components.
  const ProfileRow* largest = nullptr;
  /// The loads of that condition, and then one load for each component that it lacks. Each was measured
  /// alone.
  LoadSpecs loads;
};

/// Chooses the loads of a campaign's operating point, from those that its meter can see. Returns nothing if
/// no such load has a rise.
std::optional<LoadChoice> choose_operating_point(const Results& results);

}  // namespace wattbench
