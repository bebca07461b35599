#pragma once

#include <deque>
#include <optional>

#include "domain/meter/reading.hpp"

namespace wattbench {

/// The mean watts of a meter and of a model over the same time.
struct MeterAndModel {
  double meter_w = 0;
  double model_w = 0;
};

/// Compares a meter's readings with a power model's estimates as they arrive. Each reading is paired with the
/// estimates of its own window, and time that either of the two lacks does not count.
class DriftDetector {
 public:
  /// The means are taken over the latest `span` of paired time. `stated_error` is a share of the meter's
  /// watts.
  DriftDetector(double stated_error, Nanoseconds span);

  void add_estimate(TimeSpan window, double watts);
  void add_reading(Instant reported, double watts, const MeterTiming& timing);
  /// Says that the meter had a gap since its latest reading, whose value therefore no longer holds.
  void note_meter_gap() { held_.reset(); }

  /// The means that first differed by more than the stated error. This is empty while the two agree, and
  /// until a whole span has been compared.
  [[nodiscard]] const std::optional<MeterAndModel>& drift() const { return drift_; }

 private:
  struct Power {
    TimeSpan window;
    double watts = 0;
    /// The time that the value stands for, which is longer than the window of a meter that takes snapshots.
    Nanoseconds weight{};
  };
  struct Pair {
    Nanoseconds weight{};
    MeterAndModel watts;
  };

  void pair_waiting_readings();
  [[nodiscard]] std::optional<double> estimate_over(TimeSpan window) const;
  void add_pair(const Pair& pair);
  void judge();

  double stated_error_;
  Nanoseconds span_;
  std::deque<Power> estimates_;
  /// The readings whose windows the estimates have not reached yet.
  std::deque<Power> waiting_;
  /// The latest reading of a meter that reports on change.
  std::optional<Reading> held_;
  std::deque<Pair> pairs_;
  Nanoseconds paired_time_{};
  double meter_j_ = 0;
  double model_j_ = 0;
  std::optional<MeterAndModel> drift_;
};

}  // namespace wattbench
