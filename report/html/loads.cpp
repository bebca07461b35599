#include "report/html/loads.hpp"

#include <algorithm>
#include <map>
#include <set>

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
  const Level level = row.loads.size() == 1 ? row.loads.front().level : Level{};
  if (level.rate) {
    return LoadLevel{level.rate->value, std::string(symbol_of(level.rate->unit))};
  }
  return level.share ? std::optional(LoadLevel{100 * *level.share, "% of its maximum"}) : std::nullopt;
}

std::string component_of(const ProfileRow& row, const Campaign& campaign) {
  return campaign.traits().is_designed && row.loads.size() == 1 ? row.loads.front().title : "";
}

std::string note_on(const ProfileRow& row) {
  return row.loads.size() == 1 && !row.loads.front().note.empty() ? " (" + row.loads.front().note + ")" : "";
}

std::string load_label(const ProfileRow& row) { return row.condition + note_on(row); }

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
    return std::pair(row->condition != results.campaign.baseline, !is_baseline(row->loads));
  });
  return rows;
}

std::vector<const ProfileRow*> rising_rows(const Results& results) {
  std::vector<const ProfileRow*> rows = lone_rows(results);
  std::erase_if(rows, [&](const ProfileRow* row) {
    return !row->rise_w || row->condition == results.campaign.baseline || is_baseline(row->loads);
  });
  return rows;
}

std::vector<const ProfileRow*> largest_rises(const Results& results) {
  std::vector<const ProfileRow*> rows = rising_rows(results);
  const auto family_of = [](const ProfileRow* row) {
    return row->loads.size() == 1 ? row->loads.front().family : row->condition;
  };
  std::map<std::string, const ProfileRow*> largest;
  for (const ProfileRow* row : rows) {
    const ProfileRow*& so_far = largest[family_of(row)];
    if (so_far == nullptr || row->rise_w > so_far->rise_w) {
      so_far = row;
    }
  }
  std::erase_if(rows, [&](const ProfileRow* row) { return largest.at(family_of(row)) != row; });
  return rows;
}

}  // namespace wattbench::report
