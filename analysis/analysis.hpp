#pragma once

#include <functional>
#include <span>

#include "core/phase.hpp"
#include "core/results.hpp"

namespace wattbench {

/// Every figure of a campaign, from its phases and their readings. Only one phase's readings are held at a
/// time.
Results analyse(const Campaign& campaign, std::span<const Phase> phases,
                const std::function<PhaseReadings(const Phase&)>& readings_of);

}  // namespace wattbench
