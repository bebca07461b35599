#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/text/quantity.hpp"
#include "domain/results/results.hpp"

namespace wattbench {

/// Where a load lies among the levels at which its family was measured alone.
struct Placement {
  struct Level {
    double level = 0;
    const ProfileRow* row = nullptr;
  };

  /// Rising, and in the unit in which the load's own level is written.
  std::vector<Level> measured;
  double level = 0;

  [[nodiscard]] bool is_outside() const;
};

/// Throws InputError if the campaign says nothing about such a load.
Placement place(const LoadSpec& load, const std::vector<const ProfileRow*>& alone);

}  // namespace wattbench
