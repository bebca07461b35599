#include "analysis/observations.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "analysis/statistics.hpp"
#include "core/condition.hpp"

namespace wattbench {
namespace {

constexpr double stuck_share = 0.9;
/// Bounds memory. A stuck value is nine readings in ten, so it is among the first few seen.
constexpr std::size_t most_values_counted = 1000;

ByBlock means_of(const std::map<int, std::vector<double>>& runs) {
  ByBlock means;
  for (const auto& [block, values] : runs) {
    means[block] = mean_of(values);
  }
  return means;
}

}  // namespace

void ConditionRecord::add(const Phase& phase, const PhasePower& power, std::span<const double> readings_w) {
  const int block = phase.block.value_or(0);
  watts_[block].push_back(power.watts);
  whole_phase_w_.push_back(power.whole_phase_w);
  for (const LoadReport& report : phase.loads) {
    reports_.push_back(report);
    if (report.elapsed > 0s) {
      work_rates_[report.load][block].push_back(report.work / report.elapsed.count());
    }
  }
  readings_ += readings_w.size();
  for (const double value : readings_w) {
    if (value_counts_.size() < most_values_counted || value_counts_.contains(value)) {
      ++value_counts_[value];
    }
  }
}

ByBlock ConditionRecord::watts() const { return means_of(watts_); }

double ConditionRecord::whole_phase_w() const { return mean_of(whole_phase_w_); }

ByBlock ConditionRecord::work_rate(const std::string& load) const {
  const auto found = work_rates_.find(load);
  return found == work_rates_.end() ? ByBlock{} : means_of(found->second);
}

std::vector<LoadReport> ConditionRecord::reports_of(const std::string& load) const {
  std::vector<LoadReport> reports = reports_;
  std::erase_if(reports, [&](const LoadReport& report) { return report.load != load; });
  return reports;
}

bool ConditionRecord::is_stuck() const {
  return std::ranges::any_of(value_counts_, [this](const auto& entry) {
    return static_cast<double>(entry.second) >= stuck_share * static_cast<double>(readings_);
  });
}

void Observations::add(const Phase& phase, const PhasePower& power, std::span<const double> readings_w,
                       std::optional<double> resolution_w) {
  records_[phase.condition].add(phase, power, readings_w);
  if (phase.block) {
    blocks_.insert(*phase.block);
  }
  double step_w = resolution_w.value_or(1);
  for (const double value : resolution_w ? std::span<const double>{} : readings_w) {
    step_w = decimal_step(value, step_w);
  }
  resolution_w_ = std::min(step_w, resolution_w_.value_or(step_w));
}

std::vector<std::string> Observations::conditions() const {
  std::vector<std::string> names;
  names.reserve(records_.size());
  for (const auto& [name, record] : records_) {
    names.push_back(name);
  }
  std::ranges::sort(names, {}, [](const std::string& name) {
    return std::tuple(!is_baseline(name), loads_of(name).size(), name);
  });
  return names;
}

const ConditionRecord* Observations::find(const std::string& condition) const {
  const auto found = records_.find(condition);
  return found == records_.end() ? nullptr : &found->second;
}

std::size_t Observations::blocks() const { return blocks_.size(); }

double Observations::rounding_w(const ConditionRecord& record) const {
  return record.is_stuck() ? static_cast<double>(channels_summed_) * resolution_w() / 2 : 0;
}

std::vector<double> values_of(const ByBlock& by_block) {
  std::vector<double> values;
  values.reserve(by_block.size());
  for (const auto& [block, value] : by_block) {
    values.push_back(value);
  }
  return values;
}

ByBlock combine(const ByBlock& left, double weight, const ByBlock& right) {
  ByBlock sum;
  for (const auto& [block, value] : left) {
    if (const auto other = right.find(block); other != right.end()) {
      sum[block] = value + weight * other->second;
    }
  }
  return sum;
}

}  // namespace wattbench
