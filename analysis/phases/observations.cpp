#include "analysis/phases/observations.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>
#include <tuple>

#include "analysis/stats/statistics.hpp"
#include "domain/campaign/condition.hpp"

namespace wattbench {
namespace {

/// Meters step by such numbers as 2, 5, 10 and 25. Any other common factor is chance.
std::int64_t round_factor_of(std::int64_t number) {
  std::int64_t factor = 1;
  for (; number % 10 == 0; number /= 10) {
    factor *= 10;
  }
  for (const std::int64_t last : {25, 5, 2}) {
    if (number % last == 0) {
      return factor * last;
    }
  }
  return factor;
}

ByBlock means_of(const std::map<int, std::vector<double>>& runs) {
  ByBlock means;
  for (const auto& [block, values] : runs) {
    means[block] = mean_of(values);
  }
  return means;
}

}  // namespace

MeterStep step_of(std::span<const ValueCounts* const> conditions, double printed_step_w) {
  std::int64_t common = 0;
  std::int64_t least_move = 0;
  for (const ValueCounts* values : conditions) {
    std::set<std::int64_t> multiples;
    for (const auto& [value, count] : values->counts()) {
      const double multiple = std::round(value / printed_step_w);
      if (constexpr double most = 1e15;
          std::abs(value / printed_step_w - multiple) > 1e-3 || std::abs(multiple) > most) {
        return {printed_step_w};
      }
      common = std::gcd(common, *multiples.insert(static_cast<std::int64_t>(multiple)).first);
      if (common == 1) {
        return {printed_step_w};
      }
    }
    for (auto low = multiples.begin(); low != multiples.end() && std::next(low) != multiples.end(); ++low) {
      least_move = std::gcd(least_move, *std::next(low) - *low);
    }
  }
  const std::int64_t factor = common == 0 ? 1 : round_factor_of(common);
  const double step_w = static_cast<double>(factor) * printed_step_w;
  // A few steady levels can be round by chance, and assuming a large step would leave their verdicts
  // inconclusive.
  if (factor == 1 || step_w <= 1 || least_move == factor) {
    return {step_w};
  }
  return {printed_step_w, least_move == 0 ? std::optional(step_w) : std::nullopt};
}

const PhasePower* measured_power(const Results& results, const Phase& phase) {
  const auto found = std::ranges::lower_bound(results.phases, phase.id, {}, &PhasePower::phase_id);
  return found != results.phases.end() && found->phase_id == phase.id ? &*found : nullptr;
}

void ConditionRecord::add(const Phase& phase, const PhasePower& power, const ValueCounts& values) {
  const int block = phase.block.value_or(0);
  loads_ = phase.condition.loads;
  blocks_of_runs_.push_back(block);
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

void ConditionRecord::correct(const std::function<double(const PhasePower&)>& corrected_w) {
  for (PhasePower& run : runs_) {
    run.watts = corrected_w(run);
  }
}

ByBlock ConditionRecord::watts() const {
  ByBlock means_w;
  std::map<int, int> counts;
  for (std::size_t run = 0; run < runs_.size(); ++run) {
    means_w[blocks_of_runs_[run]] += runs_[run].watts;
    ++counts[blocks_of_runs_[run]];
  }
  for (auto& [block, watts] : means_w) {
    watts /= counts.at(block);
  }
  return means_w;
}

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

void Observations::add_to_grid(std::span<const Reading> readings) {
  // A slice begins before its phase, so this many readings take in the change of load.
  constexpr std::size_t most_readings = 256;
  grid_.add(readings.first(std::min(readings.size(), most_readings)));
}

void Observations::find_step(bool is_imported) {
  std::vector<const ValueCounts*> values;
  values.reserve(records_.size());
  for (const auto& [name, record] : records_) {
    values.push_back(&record.values());
  }
  step_ = step_of(values, printed_step_w_.value_or(1));
  // A file may hold a few rounded levels and nothing between them, which can lie on a grid by chance.
  constexpr std::size_t least_imported_values = 12;
  if (const auto grid_w = grid_.step_w();
      grid_w > 1.5 * std::max(1.0, step_.watts) &&
      (!is_imported || (grid_.size() >= least_imported_values && !step_.suspected_w))) {
    step_ = {*grid_w};
  }
}

void Observations::correct(const std::function<double(const PhasePower&)>& corrected_w) {
  for (auto& [condition, record] : records_) {
    record.correct(corrected_w);
  }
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
