#pragma once

#include <string_view>

// The metrics of a task that mean something to wattbench.
namespace wattbench {

/// How often it did its work inside the region, and how long one of those took by its own clock.
constexpr std::string_view repeats_metric = "repeats";
constexpr std::string_view seconds_metric = "seconds";

/// How much work one of them did, in any unit.
constexpr std::string_view operations_metric = "operations";

}  // namespace wattbench
