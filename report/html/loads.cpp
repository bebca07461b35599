#include "report/html/loads.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "analysis/superposition/load_levels.hpp"
#include "base/text/error.hpp"
#include "base/text/quantity.hpp"
#include "domain/campaign/condition.hpp"

namespace wattbench::report {

std::string LoadLevel::text() const {
  return is_absolute() ? format_with_prefix(value, unit) : fmt::format("{:.3g} {}", value, unit);
}

std::optional<LoadLevel> level_of(const ProfileRow& row) {
  if (row.rate) {
    const bool is_busy_share = row.rate_unit == symbol_of(RateUnit::percent_busy);
    return LoadLevel{*row.rate, is_busy_share ? "% of all cores' time" : row.rate_unit};
  }
  const std::string level = split_load_name(row.condition).level;
  if (level.empty() || loads_of(row.condition).size() != 1) {
    return std::nullopt;
  }
  try {
    if (level == "max" || level.ends_with('%')) {
      return LoadLevel{level == "max" ? 100 : 100 * parse_share(level), "% of its maximum"};
    }
    const Rate rate = parse_rate(level);
    return LoadLevel{rate.value, std::string(symbol_of(rate.unit))};
  } catch (const InputError&) {
    return std::nullopt;
  }
}

bool is_loopback(const std::string& condition) {
  const LoadName name = split_load_name(condition);
  return name.component == "net" && name.kind == "loopback";
}

std::string component_of(const std::string& condition, const Campaign& campaign) {
  static const std::map<std::string, std::string> components{
      {"cpu", "CPU"}, {"memory", "Memory"}, {"disk", "Disk"}, {"net", "NIC"}, {"gpu", "GPU"}};
  const auto found = components.find(split_load_name(condition).component);
  if (!campaign.traits().is_designed || found == components.end() || loads_of(condition).size() != 1) {
    return "";
  }
  return is_loopback(condition) ? "Loopback" : found->second;
}

std::string load_label(const std::string& condition) {
  return is_loopback(condition) ? condition + " (not the NIC)" : condition;
}

std::vector<const ProfileRow*> lone_rows(const Results& results) {
  std::set<std::string> judged;
  for (const SuperpositionRow& row : results.superposition) {
    judged.insert(row.condition);
  }
  std::vector<const ProfileRow*> rows;
  for (const ProfileRow& row : results.profile) {
    if (!judged.contains(row.condition)) {
      rows.push_back(&row);
    }
  }
  std::ranges::stable_sort(rows, {}, [&](const ProfileRow* row) {
    return std::pair(row->condition != results.campaign.baseline, !is_baseline(row->condition));
  });
  return rows;
}

std::vector<const ProfileRow*> rising_rows(const Results& results) {
  std::vector<const ProfileRow*> rows = lone_rows(results);
  std::erase_if(rows, [&](const ProfileRow* row) {
    return !row->rise_w || row->condition == results.campaign.baseline || is_baseline(row->condition);
  });
  return rows;
}

std::vector<const ProfileRow*> largest_rises(const Results& results) {
  std::vector<const ProfileRow*> rows = rising_rows(results);
  std::map<std::string, const ProfileRow*> largest;
  for (const ProfileRow* row : rows) {
    const ProfileRow*& so_far = largest[family_of(row->condition)];
    if (so_far == nullptr || row->rise_w > so_far->rise_w) {
      so_far = row;
    }
  }
  std::erase_if(rows, [&](const ProfileRow* row) { return largest.at(family_of(row->condition)) != row; });
  return rows;
}

}  // namespace wattbench::report
