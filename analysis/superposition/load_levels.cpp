#include "analysis/superposition/load_levels.hpp"

#include <algorithm>

#include "base/text/error.hpp"
#include "base/text/text.hpp"
#include "domain/campaign/condition.hpp"

namespace wattbench {
namespace {

/// A rate that was held is a little off the one asked for.
constexpr double level_tolerance = 0.03;

/// As a share of the maximum, with no unit, or as a rate.
struct Amount {
  double value = 0;
  std::optional<RateUnit> unit;
};

Amount parse_amount(const std::string& level) {
  if (equal_ignoring_case(level, "max")) {
    return {1};
  }
  if (level.ends_with('%') || to_number(level)) {
    return {parse_share(level)};
  }
  const Rate rate = parse_rate(level);
  return {rate.value, rate.unit};
}

/// From what the load reported or, for one that was imported, from its name.
std::optional<double> level_of(const ProfileRow& row, std::optional<RateUnit> unit) {
  if (!unit && row.share) {
    return row.share;
  }
  for (const RateUnit held : {RateUnit::bytes_per_second, RateUnit::bits_per_second,
                              RateUnit::flop_per_second, RateUnit::operations_per_second}) {
    if (unit && row.rate && row.rate_unit == symbol_of(held)) {
      return convert({*row.rate, held}, *unit);
    }
  }
  try {
    const Amount named = parse_amount(split_load_name(row.condition).level);
    if (unit && named.unit) {
      return convert({named.value, *named.unit}, *unit);
    }
    return unit == named.unit ? std::optional(named.value) : std::nullopt;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

}  // namespace

std::string family_of(const std::string& load) {
  const LoadName name = split_load_name(load);
  const std::string whole = name.component + "." + name.kind;
  const bool is_default_kind =
      name.kind.empty() || whole == "gpu.compute" || whole == "disk.read" || whole == "net.send";
  const bool is_default_device = name.device.empty() || (name.component == "gpu" && name.device == "0");
  return (is_default_kind ? name.component : whole) + (is_default_device ? "" : ":" + name.device);
}

bool Placement::is_outside() const {
  return level < measured.front().level * (1 - level_tolerance) ||
         level > measured.back().level * (1 + level_tolerance);
}

Placement place(const std::string& load, const std::vector<const ProfileRow*>& alone) {
  std::vector<const ProfileRow*> family;
  std::vector<std::string> names;
  for (const ProfileRow* row : alone) {
    if (row->condition == load) {
      return {{{1, row}}, 1};
    }
    names.push_back(row->condition);
    if (family_of(row->condition) == family_of(load)) {
      family.push_back(row);
    }
  }
  const std::string level = split_load_name(load).level;
  if (family.empty() || level.empty()) {
    throw InputError("{} {}; the loads that were measured alone are {}", quote(load),
                     family.empty() ? "was not measured" : "needs a level, as in @30%",
                     names.empty() ? "none" : join(names));
  }
  const Amount amount = parse_amount(level);
  Placement placement{.level = amount.value};
  for (const ProfileRow* row : family) {
    const auto measured = level_of(*row, amount.unit);
    if (measured && std::ranges::count(placement.measured, *measured, &Placement::Level::level) == 0) {
      placement.measured.push_back({*measured, row});
    }
  }
  if (placement.measured.empty()) {
    throw InputError("the level of {} cannot be compared with that of {}; write it in the same way",
                     quote(load), family.front()->condition);
  }
  std::ranges::sort(placement.measured, {}, &Placement::Level::level);
  return placement;
}

}  // namespace wattbench
