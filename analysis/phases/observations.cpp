#include "analysis/phases/observations.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <tuple>

#include "analysis/stats/statistics.hpp"
#include "domain/campaign/condition.hpp"

namespace wattbench {
namespace {

ByBlock means_of(const std::map<int, std::vector<double>>& runs) {
  ByBlock means;
  for (const auto& [block, values] : runs) {
    means[block] = mean_of(values);
  }
  return means;
}

}  // namespace

void ConditionRecord::add(const Phase& phase, const PhasePower& power, const ValueCounts& values) {
  const int block = phase.block.value_or(0);
  loads_ = phase.condition.loads;
  watts_[block].push_back(power.watts);
  runs_.push_back(power);
  longest_warm_up_ = std::max(longest_warm_up_, power.used_from - phase.span.start);
  for (const LoadReport& report : phase.loads) {
    reports_.push_back(report);
    if (report.elapsed > 0s) {
      work_rates_[report.load][block].push_back(report.work / report.elapsed.count());
    }
  }
  values_.add(values);
}

ByBlock ConditionRecord::watts() const { return means_of(watts_); }

ByBlock ConditionRecord::work_rate(const std::string& load) const {
  const auto found = work_rates_.find(load);
  return found == work_rates_.end() ? ByBlock{} : means_of(found->second);
}

std::vector<LoadReport> ConditionRecord::reports_of(const std::string& load) const {
  std::vector<LoadReport> reports = reports_;
  std::erase_if(reports, [&](const LoadReport& report) { return report.load != load; });
  return reports;
}

void Observations::add(const Phase& phase, const PhasePower& power, const ValueCounts& values,
                       double resolution_w) {
  records_[phase.condition.name].add(phase, power, values);
  if (phase.block) {
    blocks_.insert(*phase.block);
  }
  printed_step_w_ = std::min(resolution_w, printed_step_w_.value_or(resolution_w));
}

void Observations::find_step() {
  std::vector<const ValueCounts*> values;
  values.reserve(records_.size());
  for (const auto& [name, record] : records_) {
    values.push_back(&record.values());
  }
  step_ = step_of(values, printed_step_w_.value_or(1));
}

std::vector<std::string> Observations::conditions() const {
  const auto keys = std::views::keys(records_);
  std::vector<std::string> names(keys.begin(), keys.end());
  std::ranges::stable_sort(names, {}, [this](const std::string& name) {
    const LoadSpecs& loads = records_.at(name).loads();
    std::vector<std::tuple<std::string_view, std::optional<double>, std::optional<double>>> levels;
    for (const LoadSpec& load : loads) {
      levels.emplace_back(load.family, load.level.rate ? std::optional(load.level.rate->value) : std::nullopt,
                          load.level.share);
    }
    return std::tuple(!is_baseline(loads), loads.size(), levels);
  });
  return names;
}

const ConditionRecord* Observations::find(const std::string& condition) const {
  const auto found = records_.find(condition);
  return found == records_.end() ? nullptr : &found->second;
}

}  // namespace wattbench
