#include "analysis/superposition/load_levels.hpp"

#include <algorithm>

#include "base/text/error.hpp"
#include "base/text/text.hpp"
#include "domain/campaign/condition.hpp"

namespace wattbench {
namespace {

/// A rate that was held is a little off the one asked for.
constexpr double level_tolerance = 0.03;

/// The level at which a load ran alone, in `unit` or else as a share of its maximum. That is what the load
/// reported or, if it was imported, what its name says.
std::optional<double> level_of(const ProfileRow& row, std::optional<RateUnit> unit) {
  const Level& named = row.loads.front().level;
  if (!unit) {
    return row.share ? row.share : named.share;
  }
  const auto held = rate_unit_with(row.rate_unit);
  const std::optional<Rate> rate = row.rate && held ? Rate{*row.rate, *held} : named.rate;
  return rate ? convert(*rate, *unit) : std::nullopt;
}

}  // namespace

bool Placement::is_outside() const {
  return level < measured.front().level * (1 - level_tolerance) ||
         level > measured.back().level * (1 + level_tolerance);
}

Placement place(const LoadSpec& load, const std::vector<const ProfileRow*>& alone) {
  std::vector<const ProfileRow*> family;
  std::vector<std::string> names;
  for (const ProfileRow* row : alone) {
    if (row->condition == load.name) {
      return {{{1, row}}, 1};
    }
    names.push_back(row->condition);
    if (row->loads.front().family == load.family) {
      family.push_back(row);
    }
  }
  if (family.empty() || !load.level.is_given()) {
    throw InputError("{} {}; the loads that were measured alone are {}", quote(load.name),
                     family.empty() ? "was not measured" : "needs a level, as in @30%",
                     names.empty() ? "none" : join(names));
  }
  const std::optional<Rate>& rate = load.level.rate;
  Placement placement{.level = rate ? rate->value : *load.level.share};
  for (const ProfileRow* row : family) {
    const auto measured = level_of(*row, rate ? std::optional(rate->unit) : std::nullopt);
    if (measured && std::ranges::count(placement.measured, *measured, &Placement::Level::level) == 0) {
      placement.measured.push_back({*measured, row});
    }
  }
  if (placement.measured.empty()) {
    throw InputError("the level of {} cannot be compared with that of {}; write it in the same way",
                     quote(load.name), family.front()->condition);
  }
  std::ranges::sort(placement.measured, {}, &Placement::Level::level);
  return placement;
}

}  // namespace wattbench
