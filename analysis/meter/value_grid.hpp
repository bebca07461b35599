#pragma once

#include <optional>
#include <set>
#include <span>

#include "domain/meter/reading.hpp"

namespace wattbench {

/// Finds the step in which a meter's values move. The step need not be a round number, and the grid need not
/// pass through zero, so a calibration does not hide it.
class ValueGrid {
 public:
  void add(std::span<const Reading> readings);

  /// The number of different values that are kept.
  [[nodiscard]] std::size_t size() const { return values_w_.size(); }
  /// The result is empty unless at least four different values lie on one grid, with two single steps among
  /// them.
  [[nodiscard]] std::optional<double> step_w() const;

 private:
  std::set<double> values_w_;
};

std::optional<double> find_step_w(std::span<const Reading> readings);

}  // namespace wattbench
