#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>

#include "domain/campaign/phase.hpp"
#include "domain/meter/phase_channel.hpp"
#include "domain/results/results.hpp"

// Heat and fans follow a load slowly. A short phase therefore misses the creep of its own loads, and contains
// some of the creep of the phases before it. The model is a first-order lag: the machine draws an extra share
// of its recent rise, where "recent" is an exponentially weighted mean.
namespace wattbench {

struct CreepFit {
  Creep creep;
  /// By phase id: the watts of the phase's condition, minus the machine's recent watts. The creep's share of
  /// this is what the phase lacks of its sustained watts.
  std::map<std::int64_t, double> lead_w;
};

/// Fits the creep to the differences between the phases of each condition, and to the course of any hold.
/// Returns nothing unless the creep is clear and large enough to matter. The phases must be in the order in
/// which they ran.
std::optional<CreepFit> fit_creep(const Results& results, std::span<const Phase> phases,
                                  PhaseChannel& channel);

}  // namespace wattbench
