#pragma once

#include <optional>

#include "analysis/audit/pairing.hpp"

namespace wattbench {

struct RelativeTiming {
  /// The place at which the channel agrees best with the reference.
  WindowPlace place;
  AuditedTiming timing;
};

/// Finds the channel's window and lag, taking the reference's own timing as true. The result is empty if the
/// channel does not follow the reference, or if the power changes too rarely to show its delay.
std::optional<RelativeTiming> fit_relative_timing(const SignalPair& signals);

}  // namespace wattbench
