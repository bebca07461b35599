#include "domain/campaign/condition.hpp"

#include <algorithm>
#include <cctype>
#include <iterator>
#include <utility>

#include "base/text/error.hpp"
#include "base/text/text.hpp"

namespace wattbench {

Level parse_level(std::string_view text) {
  if (equal_ignoring_case(text, "max")) {
    return {.share = 1, .is_flat_out = true};
  }
  if (text.ends_with('%')) {
    return {.share = parse_share(text)};
  }
  if (text.empty() || std::isalpha(static_cast<unsigned char>(text.front())) != 0 || to_number(text)) {
    throw InputError("write its level as a percentage, as in @50%, as a rate, as in @100MB/s, or as @max");
  }
  return {.rate = parse_rate(text)};
}

std::optional<RateUnit> rate_unit_with(std::string_view symbol) {
  constexpr std::array units{RateUnit::bytes_per_second, RateUnit::bits_per_second, RateUnit::flop_per_second,
                             RateUnit::percent_busy, RateUnit::operations_per_second};
  const auto* const found = std::ranges::find(units, symbol, symbol_of);
  return found == units.end() ? std::nullopt : std::optional(*found);
}

Condition condition_of(LoadSpecs loads) {
  return {loads.empty() ? std::string(idle_condition) : join(load_names(loads), "+"), std::move(loads)};
}

std::vector<std::string> load_names(const LoadSpecs& loads) {
  std::vector<std::string> names;
  std::ranges::transform(loads, std::back_inserter(names), &LoadSpec::name);
  return names;
}

std::vector<std::string> names_joined_in(std::string_view text) {
  const std::vector<std::string> names = split(text, '+');
  return std::ranges::count(names, "") > 0 ? std::vector{std::string(text)} : names;
}

bool is_baseline(const LoadSpecs& loads) {
  return loads.empty() || (loads.size() == 1 && loads.front().component == awake_condition);
}

std::string waking_baseline(const LoadSpec& first, const LoadSpec& second) {
  return first.waking_baseline == second.waking_baseline ? first.waking_baseline
                                                         : std::string(awake_condition);
}

}  // namespace wattbench
