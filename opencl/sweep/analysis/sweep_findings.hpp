#pragma once

#include <array>

#include "opencl/sweep/analysis/sweep_points.hpp"

// What a sweep's figures support. Nothing is called faster or more frugal unless `is_clearly_less` says so.
namespace wattbench::sweep {

enum class FindingKind : std::uint8_t {
  fastest,
  most_frugal,
  more_watts_fewer_joules,
  local_size,
  crossover,
  transfers,
  few_work_groups,
  more_cores_help,
  saturation,
  caveat
};

constexpr auto names_of(FindingKind /*tag*/) {
  return std::array{"fastest",   "most frugal",     "more watts, fewer joules", "local size", "crossover",
                    "transfers", "few work-groups", "more cores help",          "saturation", "caveat"};
}

struct Finding {
  FindingKind kind = FindingKind::caveat;
  std::string text;
  /// The size that it is about, or from which it holds. A crossover has none if there was none.
  std::optional<std::uint64_t> global;
  /// The points behind it. For a best one: itself, and then those that cannot be told from it.
  Points points;
  /// For a crossover, `processor`, `against` and `transfers`. For cores, `series`.
  std::map<std::string, std::string> about;
};

using Findings = std::vector<Finding>;

/// The fastest and the most frugal at each size, and what sets the configurations apart.
Findings find_best(const KernelSweep& sweep);
/// The size from which each GPU beats the CPU.
Findings find_crossovers(const KernelSweep& sweep);
/// When more cores help, and why they do not.
Findings find_core_effects(const KernelSweep& sweep);

/// All of those, and the caveats.
Findings explain(const KernelSweep& sweep);

/// Without the best ones of any size but the largest, for prose.
Findings headlines_of(Findings findings);

}  // namespace wattbench::sweep
