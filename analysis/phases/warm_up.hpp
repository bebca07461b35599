#pragma once

#include <vector>

#include "analysis/stats/totals.hpp"
#include "domain/meter/reading.hpp"

namespace wattbench {

/// Finds the end of a steady load's warm-up by MSER-5 (White 1997), in bounded memory.
class WarmUp {
 public:
  /// Shorter phases are left alone: their readings are too few, or too alike, to tell.
  static bool applies(Nanoseconds phase, const MeterTiming& timing);

  void add(double watts, Seconds weight, Instant window_start);

  struct Outcome {
    /// The readings to leave out, and the start of the first window that is kept.
    Totals cut;
    Instant until;
    bool has_settled = true;
  };

  /// Nothing with too few readings.
  [[nodiscard]] std::optional<Outcome> find(TimeSpan phase) const;

 private:
  /// A place where the readings can be cut. A cut must not part readings that share a time stamp.
  struct Boundary {
    Instant start;
    Totals before;
  };

  struct Batch {
    Boundary boundary;
    double sum_w = 0;
  };

  Totals all_;
  Boundary latest_;
  std::vector<Batch> batches_;
  std::size_t batch_readings_ = 5;
  /// How many readings the last batch holds.
  std::size_t readings_ = batch_readings_;
};

}  // namespace wattbench
