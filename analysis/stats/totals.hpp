#pragma once

#include <cstddef>

#include "base/text/time.hpp"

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

}  // namespace wattbench
