#include "analysis/meter/value_grid.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/stats/statistics.hpp"

namespace wattbench {
namespace {

std::optional<double> step_among(std::vector<double> values_w) {
  constexpr double arithmetic_error_w = 1e-7;
  // A step of 7.8 W that is printed in whole watts shows as differences of 7 and 8.
  constexpr double most_off_grid = 0.15;
  constexpr double least_share_on_grid = 0.9;
  std::ranges::sort(values_w);
  std::vector<double> differences_w;
  for (std::size_t index = 1; index < values_w.size(); ++index) {
    if (const double difference_w = values_w[index] - values_w[index - 1];
        difference_w > arithmetic_error_w) {
      differences_w.push_back(difference_w);
    }
  }
  if (differences_w.size() < 3) {
    return std::nullopt;
  }
  std::ranges::sort(differences_w);
  const double small_w = differences_w[differences_w.size() / 10];
  const std::span<const double> single_steps_w(
      std::ranges::lower_bound(differences_w, small_w * (1 - most_off_grid)),
      std::ranges::upper_bound(differences_w, small_w * (1 + most_off_grid)));
  const double step_w = mean_of(single_steps_w);
  const double share_on_grid = mean_by(differences_w, [&](double difference_w) {
    return std::abs(std::remainder(difference_w, step_w)) <= most_off_grid * step_w ? 1.0 : 0.0;
  });
  return single_steps_w.size() >= 2 && share_on_grid >= least_share_on_grid ? std::optional(step_w)
                                                                            : std::nullopt;
}

}  // namespace

void ValueGrid::add(std::span<const Reading> readings) {
  // Even a coarse meter that spans a wide range has fewer values than this.
  constexpr std::size_t most_values = 400;
  for (std::size_t index = 0; index < readings.size() && values_w_.size() < most_values; ++index) {
    values_w_.insert(readings[index].value);
  }
}

std::optional<double> ValueGrid::step_w() const { return step_among({values_w_.begin(), values_w_.end()}); }

std::optional<double> find_step_w(std::span<const Reading> readings) {
  ValueGrid grid;
  grid.add(readings);
  return grid.step_w();
}

}  // namespace wattbench
