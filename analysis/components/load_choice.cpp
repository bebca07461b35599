#include "analysis/components/load_choice.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <map>
#include <set>
#include <tuple>
#include <vector>

#include "analysis/energy/coverage.hpp"
#include "domain/activity/power_model.hpp"

namespace wattbench {
namespace {

std::set<std::string> breakdown_rows_of(const LoadSpecs& loads) {
  std::set<std::string> rows;
  for (const LoadSpec& load : loads) {
    rows.insert(breakdown_row_of(load));
  }
  return rows;
}

bool can_be_split(const ProfileRow& row, const Results& results) {
  const auto has_own_rise = [&](const LoadSpec& load) {
    const ProfileRow* alone = results.find(load.name);
    return alone != nullptr && alone->rise_w && alone->condition != results.campaign.baseline &&
           !is_baseline(alone->loads);
  };
  return row.rise_w && !row.loads.empty() && std::ranges::all_of(row.loads, has_own_rise) &&
         !has_unseen_load(results.campaign.channel.info, row.loads);
}

}  // namespace

std::string breakdown_row_of(const LoadSpec& load) {
  const std::string& name = load.component.empty() ? load.family : load.component;
  constexpr std::array taken{breakdown_row::idle, breakdown_row::waking, breakdown_row::unexplained};
  return std::ranges::count(taken, name) > 0 ? name + " (load)" : name;
}

std::optional<LoadChoice> choose_operating_point(const Results& results) {
  std::vector<const ProfileRow*> candidates;
  std::map<std::string, int> combinations_with;
  for (const ProfileRow& row : results.profile) {
    if (can_be_split(row, results)) {
      candidates.push_back(&row);
      for (const LoadSpec& load : row.loads) {
        combinations_with[load.name] += row.loads.size() > 1 ? 1 : 0;
      }
    }
  }
  // Any other name is only a label on a recording, such as "compiling", and says nothing about components.
  std::erase_if(candidates, [&](const ProfileRow* row) {
    const LoadSpec& load = row->loads.front();
    return load.component.empty() && !load.is_command() && combinations_with.at(load.name) == 0;
  });
  if (candidates.empty()) {
    return std::nullopt;
  }
  const auto size_of = [&](const ProfileRow* row) {
    const bool was_combined = combinations_with.at(row->loads.front().name) > 0;
    return std::tuple(breakdown_rows_of(row->loads).size(), row->loads.size(), was_combined,
                      std::abs(*row->rise_w));
  };
  std::ranges::stable_sort(candidates, std::ranges::greater{}, size_of);
  LoadChoice choice{candidates.front(), candidates.front()->loads};
  std::set<std::string> rows = breakdown_rows_of(choice.loads);
  for (const ProfileRow* row : candidates) {
    if (row->loads.size() == 1 && rows.insert(breakdown_row_of(row->loads.front())).second) {
      choice.loads.push_back(row->loads.front());
    }
  }
  return choice;
}

}  // namespace wattbench
