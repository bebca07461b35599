#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/text/quantity.hpp"
#include "domain/results/results.hpp"

namespace wattbench {

/// A load without its level: "gpu.compute:1". Names for the same thing give the same text.
std::string family_of(const std::string& load);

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
Placement place(const std::string& load, const std::vector<const ProfileRow*>& alone);

}  // namespace wattbench
