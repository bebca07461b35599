#pragma once

#include <array>

#include "opencl/sweep/analysis/sweep_points.hpp"

// The conclusions that a sweep's results support. Every claim of a difference rests on `is_clearly_less`.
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
  /// The global size that the finding is about, or from which it holds. It is empty if there is no such size.
  std::optional<std::uint64_t> global;
  /// The points behind the finding. For a best point, that comes first, followed by those that tie with it.
  Points points;
  /// Extra JSON fields: `processor`, `against` and `transfers` for a crossover, and `series` for cores.
  std::map<std::string, std::string> about;
};

using Findings = std::vector<Finding>;

// Each of these adds one family of findings, for `explain`.
void add_best_points(const KernelSweep& sweep, Findings& findings);
void add_crossovers(const KernelSweep& sweep, Findings& findings);
void add_core_effects(const KernelSweep& sweep, Findings& findings);

/// Two points of the same size whose times are compared.
struct PointPair {
  const SweepSize* size;
  const SweepPoint* challenger;
  const SweepPoint* rival;
  Mean challenger_seconds;
  Mean rival_seconds;
  bool is_won;
};

/// Finds the size from which the challenger always wins, and says so in a sentence such as "`subject` beats
/// `object` from global size 256 on". There must be at least one pair, and the sizes must ascend.
Finding find_threshold(FindingKind kind, std::span<const PointPair> pairs, const std::string& subject,
                       const std::string& object);

/// Returns all the findings and caveats.
Findings explain(const KernelSweep& sweep);

/// Drops the findings about the best points, except at the largest size, to keep a summary short.
Findings headlines_of(Findings findings);

}  // namespace wattbench::sweep
