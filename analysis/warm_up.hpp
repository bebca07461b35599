#pragma once

#include <vector>

#include "core/reading.hpp"

namespace wattbench {

/// Finds the end of a phase's warm-up by MSER-5 (White 1997), in bounded memory.
class WarmUp {
 public:
  /// Shorter phases are left alone: their readings are too few, or too alike, to tell.
  static bool applies(Nanoseconds phase, const MeterTiming& timing);

  void add(double watts, Instant window_start);

  struct Outcome {
    /// What to leave out.
    std::size_t readings = 0;
    double sum_w = 0;
    Instant until;
    bool has_settled = true;
  };

  /// Nothing with too few readings.
  [[nodiscard]] std::optional<Outcome> find(TimeSpan phase) const;

 private:
  /// Readings with one start, as a file with coarse times has. A cut must not part them.
  struct Tied {
    Instant start;
    std::size_t readings = 0;
    double sum_w = 0;
  };

  struct Batch {
    /// Its start, and the readings before it that have the same.
    Tied before;
    double sum_w = 0;
  };

  Tied latest_;
  std::vector<Batch> batches_;
  std::size_t batch_readings_ = 5;
  /// In the last batch.
  std::size_t readings_ = batch_readings_;
};

}  // namespace wattbench
