#pragma once

#include <span>

#include "analysis/phases/phase_scan.hpp"

namespace wattbench {

/// The meter's step, which can be coarser than the last digit that it prints.
struct MeterStep {
  double watts = 1;
  /// A still coarser one that fits every reading, though none was seen to take such a step.
  std::optional<double> suspected_w;
};

/// From each condition's values, all multiples of `printed_step_w` unless a calibration has bent them.
MeterStep step_of(std::span<const ValueCounts* const> conditions, double printed_step_w);

}  // namespace wattbench
