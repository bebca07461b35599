#pragma once

#include <span>

#include "analysis/phases/phase_scan.hpp"

namespace wattbench {

/// The meter's step, which can be coarser than the last digit that it prints.
struct MeterStep {
  double watts = 1;
  /// A coarser step of which every reading is a multiple, although no reading was seen to move by it.
  std::optional<double> suspected_w;
};

/// Finds the step from each condition's values, which are multiples of `printed_step_w` unless a calibration
/// has changed them.
MeterStep step_of(std::span<const ValueCounts* const> conditions, double printed_step_w);

}  // namespace wattbench
