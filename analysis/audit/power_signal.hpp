#pragma once

#include <span>
#include <vector>

#include "domain/meter/reading.hpp"
#include "domain/results/interval.hpp"

namespace wattbench {

/// The sound readings of one channel.
struct ChannelSeries {
  /// The readings are in the order reported.
  std::vector<Reading> readings;
  MeterTiming timing;
  /// The times, in order, at which a recording ended or a gap began. A held value does not last beyond one.
  std::vector<Instant> breaks;
};

/// A channel's readings as a step function of the time of report, in seconds since an origin. It gives the
/// mean over any span, so that channels with different periods can be compared.
class PowerSignal {
 public:
  /// The time that one reading stands for. A long-held value is cut into several cells.
  struct Cell {
    double centre_s = 0;
    double length_s = 0;
  };

  /// The series must have at least two readings.
  PowerSignal(const ChannelSeries& series, Instant origin);

  /// Returns the mean over a span of this length. In a gap, the value before it holds.
  [[nodiscard]] double mean_w(double centre_s, double length_s) const;
  /// Whether the readings cover the span without a gap.
  [[nodiscard]] bool covers(double centre_s, double length_s) const;

  [[nodiscard]] std::span<const Cell> cells() const { return cells_; }
  /// The median time between readings.
  [[nodiscard]] double period_s() const { return period_s_; }
  /// The window that the series' timing states.
  [[nodiscard]] double window_s() const { return window_s_; }
  /// The time from the middle of that window to the centre of its cell.
  [[nodiscard]] double delay_s() const { return delay_s_; }
  /// The time from the centre of a cell to the report of its reading.
  [[nodiscard]] double report_after_s() const { return report_after_s_; }

 private:
  struct Step {
    double watts = 0;
    double joules_before = 0;
  };

  void add_step(Interval span_s, double watts);
  void add_held(const ChannelSeries& series, Instant origin);
  void add_periodic(const ChannelSeries& series, Instant origin);
  [[nodiscard]] double joules_until(double time_s) const;

  double period_s_ = 0;
  double window_s_ = 0;
  double delay_s_ = 0;
  double report_after_s_ = 0;
  std::vector<double> starts_s_;
  std::vector<Step> steps_;
  std::vector<Cell> cells_;
  /// The stretches without a gap, in order.
  std::vector<Interval> covered_s_;
};

}  // namespace wattbench
