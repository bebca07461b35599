#pragma once

#include <functional>
#include <optional>
#include <span>

#include "core/results.hpp"

namespace wattbench {

double mean_of(std::span<const double> values);

template <typename Items, typename Projection>
double mean_by(const Items& items, Projection value_of) {
  double sum = 0;
  for (const auto& item : items) {
    sum += std::invoke(value_of, item);
  }
  return sum / static_cast<double>(items.size());
}

/// How far Student's t bound lies from the mean of at least two independent values, leaving `tail`
/// probability beyond it.
double t_reach(std::span<const double> values, double tail);

/// The 95 % t interval of the mean, widened on each side. Nothing for a single value.
std::optional<WattRange> interval_95(std::span<const double> values_w, double widening_w);

}  // namespace wattbench
