#pragma once

#include <vector>

#include "analysis/phases/observations.hpp"
#include "analysis/phases/phase_scan.hpp"

namespace wattbench {

/// Finds what a reader should know about the meter, the design and the loads before citing these results.
Warnings warnings_about(const Results& results, const Observations& observations);

/// Counts the readings that were missing or left out in the phases that gave a result.
class Losses {
 public:
  void add(const Phase& phase, const PhaseScan& scan);
  /// Counts only the readings left out. A task's missing readings are judged by its `EnergyScan`.
  void add_left_out(const PhaseScan& scan);

  [[nodiscard]] Warnings warnings() const;

 private:
  LeftOutCounts left_out_;
  int phases_with_holes_ = 0;
  Nanoseconds missing_{};
  double worst_missing_share_ = 0;
};

/// Records in the results how the readings of a phase were weighted.
void add_runs(Results& results, const Phase& phase, std::vector<ReadingRun> runs);

}  // namespace wattbench
