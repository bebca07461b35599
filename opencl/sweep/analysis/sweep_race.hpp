#pragma once

#include "opencl/sweep/analysis/sweep_findings.hpp"

namespace wattbench::sweep {

/// Two points of one size, and their times.
struct Heat {
  const SweepSize* size;
  const SweepPoint* challenger;
  const SweepPoint* rival;
  Mean challenger_seconds;
  Mean rival_seconds;
  bool is_won;
};

/// The size from which the challenger wins every heat, if there is one, in a sentence such as "`subject`
/// beats `object` from global size 256 on". There must be a heat, and they go from the smallest size.
Finding judge_race(FindingKind kind, std::span<const Heat> heats, const std::string& subject,
                   const std::string& object);

}  // namespace wattbench::sweep
