#pragma once

#include <optional>
#include <span>
#include <vector>

#include "analysis/audit/power_signal.hpp"
#include "domain/results/audit.hpp"

namespace wattbench {

/// Where a channel's windows lie: their length, and how long before the centre of its cell each has its
/// middle.
struct WindowPlace {
  double window_s = 0;
  double delay_s = 0;
};

/// A channel's and the reference's mean around one true time.
struct PairedPower {
  double time_s = 0;
  /// The time that the pair stands for.
  double weight_s = 0;
  ComparedPower power;
};

/// Pairs a channel with the reference at each reading of whichever reports less often. Each of the two is
/// averaged over the other's window, so that both sides of a pair have been smoothed alike.
class SignalPair {
 public:
  SignalPair(const PowerSignal& channel, const PowerSignal& reference);

  [[nodiscard]] const PowerSignal& channel() const { return channel_; }
  [[nodiscard]] const PowerSignal& reference() const { return reference_; }
  /// The place that the channel's own timing states.
  [[nodiscard]] WindowPlace stated() const { return {channel_.window_s(), channel_.delay_s()}; }
  /// The length of true time that can affect one pair.
  [[nodiscard]] double reach_s(WindowPlace place) const;

  /// The cells of the slower signal at which neither has a gap within `margin_s` of what a pair needs.
  [[nodiscard]] std::vector<PowerSignal::Cell> usable_cells(WindowPlace place, double margin_s = 0) const;
  [[nodiscard]] PairedPower pair_at(const PowerSignal::Cell& cell, WindowPlace place) const;

 private:
  [[nodiscard]] double true_time_s(const PowerSignal::Cell& cell, WindowPlace place) const;

  const PowerSignal& channel_;
  const PowerSignal& reference_;
  bool is_channel_slower_;
};

/// A weighted least-squares line of the channel against the reference.
struct PairLine {
  double weight_s = 0;
  ComparedPower mean;
  double gain = 0;
  double r_squared = 0;

  [[nodiscard]] double offset_w() const { return mean.channel_w - gain * mean.reference_w; }
  [[nodiscard]] double residual_w(ComparedPower power) const {
    return power.channel_w - mean.channel_w - gain * (power.reference_w - mean.reference_w);
  }
};

/// The pairs must have some weight. The gain is zero if either side is constant.
PairLine fit_pair_line(std::span<const PairedPower> pairs);

}  // namespace wattbench
