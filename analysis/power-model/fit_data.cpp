#include "analysis/power-model/fit_data.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "analysis/power-model/estimate.hpp"
#include "analysis/stats/statistics.hpp"
#include "domain/campaign/condition.hpp"

namespace wattbench {
namespace {

/// An input is left out if more than this share of the rows lack it.
constexpr double most_lacking_share = 0.1;
/// An input is near zero below this share of its highest value.
constexpr double near_zero_share = 0.01;
/// The time of a fit grows with the square of the number of folds.
constexpr std::size_t most_folds = 24;

std::vector<std::string> inputs_of_most_rows(const RowGroups& groups) {
  std::map<std::string, double> shares;
  for (const RowGroup& group : groups) {
    for (const TrainingRow* row : group.rows) {
      for (const auto& [name, value] : row->inputs) {
        shares[name] += 1 / static_cast<double>(group.rows.size() * groups.size());
      }
    }
  }
  std::vector<std::string> inputs;
  for (const auto& [name, share] : shares) {
    const auto is_baseline_without = [&input = name](const RowGroup& group) {
      return (group.kind == GroupKind::waking || group.name == idle_condition) &&
             std::ranges::none_of(group.rows,
                                  [&](const TrainingRow* row) { return row->inputs.contains(input); });
    };
    if (share >= 1 - most_lacking_share && std::ranges::none_of(groups, is_baseline_without)) {
      inputs.push_back(name);
    }
  }
  return inputs;
}

/// Whether some input can be near zero, and every such input is near zero in this group.
bool does_no_work(const RowGroup& group, const std::map<std::string, Interval>& seen) {
  bool has_work_counter = false;
  for (const auto& [name, range] : seen) {
    const double near_zero = near_zero_share * range.high;
    if (range.low >= 0 && range.low < near_zero) {
      has_work_counter = true;
      if (group.mean_of({name}) > near_zero) {
        return false;
      }
    }
  }
  return has_work_counter;
}

RowGroup* find_idle_group(FitData& data) {
  if (const auto named = std::ranges::find(data.groups, idle_condition, &RowGroup::name);
      named != data.groups.end()) {
    return &*named;
  }
  const auto lowest = std::ranges::min_element(data.groups, {}, &RowGroup::mean_w);
  return lowest != data.groups.end() && lowest->kind != GroupKind::waking && does_no_work(*lowest, data.seen)
             ? &*lowest
             : nullptr;
}

/// Averages the middle half of the rows by power, which leaves out those in which something ran.
TrainingRow typical_row_of(RowGroup group, const std::map<std::string, Interval>& seen) {
  std::ranges::stable_sort(group.rows, {}, &TrainingRow::watts);
  const std::ptrdiff_t quarter = std::ssize(group.rows) / 4;
  group.rows = {group.rows.begin() + quarter, group.rows.end() - quarter};
  TrainingRow typical{group.name, group.mean_w()};
  for (const auto& [name, range] : seen) {
    typical.inputs[name] = group.mean_of({name});
  }
  return typical;
}

FitData fit_data_with(RowGroups groups, const std::vector<std::string>& inputs) {
  FitData data;
  for (RowGroup& group : groups) {
    std::erase_if(group.rows, [&](const TrainingRow* row) {
      return !std::ranges::all_of(inputs,
                                  [&](const std::string& name) { return row->inputs.contains(name); });
    });
    for (const TrainingRow* row : group.rows) {
      for (const std::string& name : inputs) {
        const double value = row->inputs.at(name);
        data.seen.try_emplace(name, Interval{value, value}).first->second.include(value);
      }
    }
    if (!group.rows.empty()) {
      data.groups.push_back(std::move(group));
    }
  }
  if (RowGroup* idle = find_idle_group(data)) {
    idle->kind = GroupKind::idle;
    data.idle = typical_row_of(*idle, data.seen);
  }
  return data;
}

}  // namespace

double RowGroup::mean_w() const { return mean_by(rows, &TrainingRow::watts); }

double RowGroup::mean_of(const std::vector<std::string>& inputs) const {
  return mean_by(rows, [&](const TrainingRow* row) { return product_of(inputs, row->inputs); });
}

RowGroups group_rows(std::span<const TrainingRow> rows) {
  RowGroups groups;
  std::map<std::string, std::size_t> indices;
  for (const TrainingRow& row : rows) {
    const auto [entry, is_new] = indices.try_emplace(row.group, groups.size());
    if (is_new) {
      const bool is_waking = row.group.substr(0, row.group.find('.')) == awake_condition;
      groups.push_back({.name = row.group, .kind = is_waking ? GroupKind::waking : GroupKind::workload});
    }
    groups[entry->second].rows.push_back(&row);
  }
  return groups;
}

FitData fit_data_of(RowGroups groups) {
  const std::vector<std::string> inputs = inputs_of_most_rows(groups);
  return fit_data_with(std::move(groups), inputs);
}

bool FitData::has_several_devices() const {
  std::set<std::string> devices;
  for (const auto& [name, range] : seen) {
    const CounterInfo info = counter_info(name);
    devices.insert((info.component == "memory" ? "cpu" : info.component) + info.device);
  }
  return devices.size() > 1;
}

FitData FitData::without(const std::vector<std::size_t>& left_out) const {
  RowGroups others;
  for (std::size_t index = 0; index < groups.size(); ++index) {
    if (std::ranges::count(left_out, index) == 0) {
      others.push_back(groups[index]);
    }
  }
  std::vector<std::string> inputs;
  inputs.reserve(seen.size());
  for (const auto& [name, range] : seen) {
    inputs.push_back(name);
  }
  return fit_data_with(std::move(others), inputs);
}

std::vector<std::vector<std::size_t>> folds_of(const RowGroups& groups) {
  std::vector<std::vector<std::size_t>> folds;
  std::size_t dealt = 0;
  for (std::size_t index = 0; index < groups.size(); ++index) {
    if (groups[index].kind == GroupKind::workload) {
      folds.resize(std::min(dealt + 1, most_folds));
      folds[dealt++ % most_folds].push_back(index);
    }
  }
  return folds;
}

}  // namespace wattbench
