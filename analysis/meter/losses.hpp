#pragma once

#include <vector>

#include "analysis/phases/phase_scan.hpp"

namespace wattbench {

/// Sums what the phases that gave a figure had to do without, so that the results can state it.
class Losses {
 public:
  void add(const Phase& phase, const PhaseScan& scan);
  /// For work that runs to its end, whose holes are judged by its `EnergyScan`.
  void add_left_out(const PhaseScan& scan);

  [[nodiscard]] Warnings warnings() const;

 private:
  LeftOutCounts left_out_;
  int phases_with_holes_ = 0;
  Nanoseconds missing_{};
  double worst_missing_share_ = 0;
};

/// Keeps in the results how the readings of a phase were weighted.
void add_runs(Results& results, const Phase& phase, std::vector<ReadingRun> runs);

}  // namespace wattbench
