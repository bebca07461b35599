#pragma once

#include <algorithm>
#include <functional>

#include "domain/meter/phase_channel.hpp"

namespace wattbench::test {

/// A channel whose readings are in memory, in order.
class ListedChannel final : public PhaseChannel {
 public:
  using Readings = std::function<const std::vector<Reading>&(const Phase&)>;

  ListedChannel(const MeterTiming& timing, Readings readings_for)
      : timing_(timing), readings_for_(std::move(readings_for)) {}

  std::optional<MeterTiming> open(const Phase& phase) override {
    readings_ = &readings_for_(phase);
    return timing_;
  }

  ReadingSlice reported_in(TimeSpan span) override {
    const auto first = std::ranges::lower_bound(*readings_, span.start, {}, &Reading::reported);
    return {{first, std::max(first, std::ranges::upper_bound(*readings_, span.end, {}, &Reading::reported))}};
  }

 private:
  MeterTiming timing_;
  Readings readings_for_;
  const std::vector<Reading>* readings_ = nullptr;
};

}  // namespace wattbench::test
