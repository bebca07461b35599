#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analysis/components/phase_activity.hpp"
#include "analysis/components/weighted_sum.hpp"

namespace wattbench {

/// The rise in a machine's power as a function of the hardware threads that are busy. It runs straight from
/// `awake` through each measured level of one kind of CPU load, and goes on straight beyond both ends. Its
/// value at zero is therefore the cost of waking, without the little work that `awake` does.
class CpuCurve {
 public:
  /// The results must have their baseline, and must outlive this object.
  CpuCurve(const Results& results, std::span<const Phase> phases, const ActivityReader& read_activity);

  /// This is `none` if the curve is level, because no CPU load's time is known or the meter sees no CPU.
  [[nodiscard]] CpuTimeFrom time_from() const { return knots_.size() > 1 ? time_from_ : CpuTimeFrom::none; }
  /// Returns how many more threads were busy under a single load than at the baseline, if that is known.
  [[nodiscard]] std::optional<double> busy_threads(const ProfileRow& row) const;

  [[nodiscard]] WeightedSum rise_at(double threads) const;
  [[nodiscard]] WeightedSum rise_under(const ProfileRow& row) const;

 private:
  struct Knot {
    double threads = 0;
    WeightedSum rise;
  };

  [[nodiscard]] std::vector<Knot> knots_of_kind(const Results& results, const std::string& kind) const;

  const ProfileRow& baseline_;
  CpuTimeFrom time_from_ = CpuTimeFrom::counters;
  /// The busy threads of the baseline and of each single load, by condition.
  std::map<std::string, double> threads_;
  std::vector<Knot> knots_;
};

}  // namespace wattbench
