#pragma once

#include <functional>
#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "analysis/meter/value_grid.hpp"
#include "analysis/phases/phase_scan.hpp"
#include "domain/campaign/phase.hpp"
#include "domain/results/results.hpp"

namespace wattbench {

/// The meter's step, which can be coarser than the last digit that it prints.
struct MeterStep {
  double watts = 1;
  /// A coarser step of which every reading is a multiple, although no reading was seen to move by it.
  std::optional<double> suspected_w;
};

/// Finds the step from each condition's values, which are multiples of `printed_step_w` unless a calibration
/// has changed them.
MeterStep step_of(std::span<const ValueCounts* const> conditions, double printed_step_w);

/// Returns null if the phase gave no result.
const PhasePower* measured_power(const Results& results, const Phase& phase);

/// Everything measured under one condition.
class ConditionRecord {
 public:
  void add(const Phase& phase, const PhasePower& power, const ValueCounts& values);
  /// Gives each run the watts that this function returns for it.
  void correct(const std::function<double(const PhasePower&)>& corrected_w);

  [[nodiscard]] const LoadSpecs& loads() const { return loads_; }
  [[nodiscard]] const std::vector<PhasePower>& runs() const { return runs_; }
  [[nodiscard]] ByBlock watts() const;
  [[nodiscard]] Nanoseconds longest_warm_up() const { return longest_warm_up_; }
  /// Returns a load's work per second in each block.
  [[nodiscard]] ByBlock work_rate(const std::string& load) const;
  [[nodiscard]] std::vector<LoadReport> reports_of(const std::string& load) const;
  [[nodiscard]] const ValueCounts& values() const { return values_; }

 private:
  using Runs = std::map<int, std::vector<double>>;

  LoadSpecs loads_;
  std::map<std::string, Runs> work_rates_;
  std::vector<PhasePower> runs_;
  std::vector<int> blocks_of_runs_;
  Nanoseconds longest_warm_up_{};
  std::vector<LoadReport> reports_;
  ValueCounts values_;
};

/// A campaign's aligned phase means, by condition.
class Observations {
 public:
  /// Phases without a block all count as block 0, so they give a mean and no interval.
  void add(const Phase& phase, const PhasePower& power, const ValueCounts& values, double resolution_w);

  /// Takes readings from in and around a phase. Those that straddle a change of load show a coarse step best.
  void add_to_grid(std::span<const Reading> readings);
  /// Call this after the last phase has been added.
  void find_step(bool is_imported);

  void correct(const std::function<double(const PhasePower&)>& corrected_w);

  /// Returns the baselines first, and then the rest by number of loads, name and level.
  [[nodiscard]] std::vector<std::string> conditions() const;
  [[nodiscard]] const ConditionRecord* find(const std::string& condition) const;
  [[nodiscard]] std::size_t blocks() const { return blocks_.size(); }
  [[nodiscard]] double resolution_w() const { return step_.watts; }
  [[nodiscard]] std::optional<double> suspected_step_w() const { return step_.suspected_w; }

 private:
  std::map<std::string, ConditionRecord> records_;
  std::set<int> blocks_;
  std::optional<double> printed_step_w_;
  ValueGrid grid_;
  MeterStep step_;
};

}  // namespace wattbench
