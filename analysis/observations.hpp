#pragma once

#include <map>
#include <set>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/phase.hpp"
#include "core/results.hpp"

namespace wattbench {

/// One value for each block. A condition that ran twice in a block has the mean of the two.
using ByBlock = std::map<int, double>;

/// Everything measured under one condition.
class ConditionRecord {
 public:
  void add(const Phase& phase, const PhasePower& power, std::span<const double> readings_w);

  [[nodiscard]] std::size_t runs() const { return whole_phase_w_.size(); }
  [[nodiscard]] ByBlock watts() const;
  [[nodiscard]] double whole_phase_w() const;
  /// A load's work per second.
  [[nodiscard]] ByBlock work_rate(const std::string& load) const;
  [[nodiscard]] std::vector<LoadReport> reports_of(const std::string& load) const;
  /// At least 90 % of the readings are one value, so rounding has not averaged out.
  [[nodiscard]] bool is_stuck() const;

 private:
  using Runs = std::map<int, std::vector<double>>;

  Runs watts_;
  std::map<std::string, Runs> work_rates_;
  std::vector<double> whole_phase_w_;
  std::vector<LoadReport> reports_;
  std::unordered_map<double, std::size_t> value_counts_;
  std::size_t readings_ = 0;
};

/// A campaign's aligned phase means, by condition.
class Observations {
 public:
  /// Each channel of a sum is rounded by itself.
  explicit Observations(std::size_t channels_summed) : channels_summed_(channels_summed) {}

  /// Phases without a block all count as block 0, so they give a mean and no interval.
  void add(const Phase& phase, const PhasePower& power, std::span<const double> readings_w,
           std::optional<double> resolution_w);

  /// Baselines first, then by number of loads and name.
  [[nodiscard]] std::vector<std::string> conditions() const;
  [[nodiscard]] const ConditionRecord* find(const std::string& condition) const;
  [[nodiscard]] std::size_t blocks() const;
  /// The largest power of ten, up to 1 W, of which every reading as printed is a multiple, times the gain.
  [[nodiscard]] double resolution_w() const { return resolution_w_.value_or(1); }
  /// How far rounding may have moved this condition's mean.
  [[nodiscard]] double rounding_w(const ConditionRecord& record) const;

 private:
  std::map<std::string, ConditionRecord> records_;
  std::set<int> blocks_;
  std::size_t channels_summed_;
  std::optional<double> resolution_w_;
};

std::vector<double> values_of(const ByBlock& by_block);

/// `left + weight * right`, in the blocks that both have.
ByBlock combine(const ByBlock& left, double weight, const ByBlock& right);

}  // namespace wattbench
