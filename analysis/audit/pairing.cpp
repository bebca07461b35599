#include "analysis/audit/pairing.hpp"

#include <algorithm>
#include <cmath>

namespace wattbench {

SignalPair::SignalPair(const PowerSignal& channel, const PowerSignal& reference)
    // Jitter must not decide between two signals of the same period.
    : channel_(channel),
      reference_(reference),
      is_channel_slower_(channel.period_s() > 0.9 * reference.period_s()) {}

double SignalPair::reach_s(WindowPlace place) const {
  return place.window_s + reference_.window_s() + std::min(channel_.period_s(), reference_.period_s());
}

double SignalPair::true_time_s(const PowerSignal::Cell& cell, WindowPlace place) const {
  return cell.centre_s - (is_channel_slower_ ? place.delay_s : reference_.delay_s());
}

std::vector<PowerSignal::Cell> SignalPair::usable_cells(WindowPlace place, double margin_s) const {
  std::vector<PowerSignal::Cell> usable;
  for (const PowerSignal::Cell& cell : (is_channel_slower_ ? channel_ : reference_).cells()) {
    const double time_s = true_time_s(cell, place);
    if (cell.length_s > 0 &&
        reference_.covers(time_s + reference_.delay_s(), place.window_s + 2 * margin_s) &&
        channel_.covers(time_s + place.delay_s, reference_.window_s() + 2 * margin_s)) {
      usable.push_back(cell);
    }
  }
  return usable;
}

PairedPower SignalPair::pair_at(const PowerSignal::Cell& cell, WindowPlace place) const {
  const double time_s = true_time_s(cell, place);
  return {time_s,
          cell.length_s,
          {reference_.mean_w(time_s + reference_.delay_s(), place.window_s),
           channel_.mean_w(time_s + place.delay_s, reference_.window_s())}};
}

PairLine fit_pair_line(std::span<const PairedPower> pairs) {
  PairLine line;
  for (const PairedPower& pair : pairs) {
    line.weight_s += pair.weight_s;
    line.mean.reference_w += pair.weight_s * pair.power.reference_w;
    line.mean.channel_w += pair.weight_s * pair.power.channel_w;
  }
  line.mean = {line.mean.reference_w / line.weight_s, line.mean.channel_w / line.weight_s};
  double reference_variance = 0;
  double channel_variance = 0;
  double covariance = 0;
  for (const PairedPower& pair : pairs) {
    const double share = pair.weight_s / line.weight_s;
    const double reference_w = pair.power.reference_w - line.mean.reference_w;
    const double channel_w = pair.power.channel_w - line.mean.channel_w;
    reference_variance += share * reference_w * reference_w;
    channel_variance += share * channel_w * channel_w;
    covariance += share * reference_w * channel_w;
  }
  // The means of a constant signal differ in their last digits.
  constexpr double least_relative_deviation = 1e-6;
  if (std::sqrt(reference_variance) > least_relative_deviation * std::abs(line.mean.reference_w) &&
      std::sqrt(channel_variance) > least_relative_deviation * std::abs(line.mean.channel_w)) {
    line.gain = covariance / reference_variance;
    line.r_squared = std::min(1.0, line.gain * covariance / channel_variance);
  }
  return line;
}

}  // namespace wattbench
