#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "analysis/meter/meter_step.hpp"
#include "domain/campaign/phase.hpp"
#include "domain/results/results.hpp"

namespace wattbench {

/// Everything measured under one condition.
class ConditionRecord {
 public:
  void add(const Phase& phase, const PhasePower& power, const ValueCounts& values);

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
  Runs watts_;
  std::map<std::string, Runs> work_rates_;
  std::vector<PhasePower> runs_;
  Nanoseconds longest_warm_up_{};
  std::vector<LoadReport> reports_;
  ValueCounts values_;
};

/// A campaign's aligned phase means, by condition.
class Observations {
 public:
  /// Phases without a block all count as block 0, so they give a mean and no interval.
  void add(const Phase& phase, const PhasePower& power, const ValueCounts& values, double resolution_w);

  /// Call this after the last phase has been added.
  void find_step();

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
  MeterStep step_;
};

}  // namespace wattbench
