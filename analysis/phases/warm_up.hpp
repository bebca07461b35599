#pragma once

#include <vector>

#include "domain/meter/reading.hpp"

namespace wattbench {

/// The sums from which both the plain mean and the mean over time of some readings follow.
struct Totals {
  std::size_t readings = 0;
  double sum_w = 0;
  double joules = 0;
  Seconds time{};

  void add(double watts, Seconds weight) {
    ++readings;
    sum_w += watts;
    joules += watts * weight.count();
    time += weight;
  }

  [[nodiscard]] Totals without(const Totals& part) const {
    return {readings - part.readings, sum_w - part.sum_w, joules - part.joules, time - part.time};
  }

  [[nodiscard]] double plain_mean_w() const { return sum_w / static_cast<double>(readings); }
  [[nodiscard]] double time_mean_w() const { return time > 0s ? joules / time.count() : plain_mean_w(); }
};

/// Finds the end of a steady load's warm-up by MSER-5 (White 1997), in bounded memory.
class WarmUp {
 public:
  /// Whether a phase is long enough. Shorter ones have too few independent readings to show a warm-up.
  static bool applies(Nanoseconds phase, const MeterTiming& timing);

  void add(double watts, Seconds weight, Instant window_start);

  struct Outcome {
    /// The totals of the readings to leave out, and the start of the first window that is kept.
    Totals cut;
    Instant until;
    bool has_settled = true;
  };

  /// Returns nothing if there are too few readings.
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
