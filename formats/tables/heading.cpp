#include "formats/tables/heading.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "base/text/text.hpp"

namespace wattbench {
namespace {

struct UnitSpellings {
  std::array<std::string_view, 4> texts;
  ColumnUnit unit;
};

// "mw" is milliwatts in any case, and likewise "mj" and "mwh": nothing that this measures draws megawatts.
// The byte \260 is the degree sign as Windows programs write it.
constexpr std::array units{
    UnitSpellings{{"w", "watt", "watts"}, {"W"}},
    UnitSpellings{{"kw", "kilowatt", "kilowatts"}, {"W", 1e3}},
    UnitSpellings{{"mw", "milliwatt", "milliwatts"}, {"W", 1e-3}},
    UnitSpellings{{"uw", "µw", "microwatt", "microwatts"}, {"W", 1e-6}},
    UnitSpellings{{"va"}, {"VA"}},
    UnitSpellings{{"kva"}, {"VA", 1e3}},
    UnitSpellings{{"j", "joule", "joules"}, {"J"}},
    UnitSpellings{{"kj"}, {"J", 1e3}},
    UnitSpellings{{"mj"}, {"J", 1e-3}},
    UnitSpellings{{"uj", "µj"}, {"J", 1e-6}},
    UnitSpellings{{"wh"}, {"Wh"}},
    UnitSpellings{{"kwh"}, {"Wh", 1e3}},
    UnitSpellings{{"mwh"}, {"Wh", 1e-3}},
    UnitSpellings{{"uwh"}, {"Wh", 1e-6}},
    UnitSpellings{{"v"}, {"V"}},
    UnitSpellings{{"a"}, {"A"}},
    UnitSpellings{{"ma"}, {"A", 1e-3}},
    UnitSpellings{{"hz"}, {"Hz"}},
    UnitSpellings{{"mhz"}, {"Hz", 1e6}},
    UnitSpellings{{"c", "°c", "degc", "\260c"}, {"degC"}},
    UnitSpellings{{"%"}, {"%"}},
    UnitSpellings{{"s", "sec", "secs", "seconds"}, {"s"}},
    UnitSpellings{{"ms", "millis", "milliseconds"}, {"s", 1e-3}},
    UnitSpellings{{"us", "µs"}, {"s", 1e-6}},
    UnitSpellings{{"ns"}, {"s", 1e-9}},
    UnitSpellings{{"min", "mins", "minutes"}, {"s", 60}},
    UnitSpellings{{"h", "hours"}, {"s", 3600}},
};

/// Finds a unit of power or energy inside a title, as in "Power (kW) total", "power_kw_avg" or
/// "kWh.last_value".
std::optional<ColumnUnit> power_unit_within(std::string_view title) {
  std::string spaced(title);
  std::ranges::replace_if(
      spaced,
      [](char letter) { return std::string_view("()[]_/,.:-").find(letter) != std::string_view::npos; }, ' ');
  std::string prefix;
  for (const std::string& word : split(spaced, ' ')) {
    if (const auto unit = unit_named(prefix + word);
        unit && (unit->stored.starts_with('W') || unit->stored == "VA" || unit->stored == "J")) {
      return unit;
    }
    // Tools that turn names into words write kWh as "K Wh".
    prefix = to_lower(word) == "k" ? word : "";
  }
  return std::nullopt;
}

/// Whether a title ends in "Watt" as turbostat's "PkgWatt" does, and not as "mWatt" or "MilliWatt" does.
bool ends_in_plain_watt(std::string_view title) {
  const std::size_t at = title.rfind("Watt");
  if (at == std::string_view::npos || at == 0 ||
      (title.substr(at) != "Watt" && title.substr(at) != "Watts")) {
    return false;
  }
  const std::string before = to_lower(title.substr(0, at));
  return before == "ram" ||
         std::ranges::none_of(std::array{"k", "m", "u", "µ", "kilo", "milli", "micro", "per"},
                              [&](const char* prefix) { return before.ends_with(prefix); });
}

}  // namespace

std::optional<ColumnUnit> unit_named(std::string_view text) {
  text = trim(text);
  if (text.size() > 2 && (text.starts_with('(') || text.starts_with('['))) {
    text = text.substr(1, text.size() - 2);
  }
  const auto* found = std::ranges::find_if(units, [name = to_lower(text)](const UnitSpellings& known) {
    return std::ranges::count(known.texts, name) > 0;
  });
  return text.empty() || found == units.end() ? std::nullopt : std::optional(found->unit);
}

Cell split_cell(std::string_view text) {
  const auto digits = text.find_last_of("0123456789.") + 1;
  const auto unit = digits == text.size() ? std::nullopt : unit_named(text.substr(digits));
  return {unit ? text.substr(0, digits) : text, unit};
}

std::optional<std::size_t> find_column(const std::vector<std::string>& titles,
                                       std::initializer_list<std::string_view> stems) {
  for (const std::string_view stem : stems) {
    const auto found =
        std::ranges::find(titles, stem, [](const std::string& title) { return parse_heading(title).stem; });
    if (found != titles.end()) {
      return static_cast<std::size_t>(found - titles.begin());
    }
  }
  return std::nullopt;
}

Heading parse_heading(std::string_view title) {
  Heading heading{.unit = unit_named(title)};
  const bool ends_in_bracket = title.ends_with(')') || title.ends_with(']');
  if (const auto mark = title.find_last_of(ends_in_bracket ? "([" : "_ /"); mark != std::string_view::npos) {
    heading.unit = unit_named(title.substr(ends_in_bracket ? mark : mark + 1));
    if (!heading.unit && ends_in_bracket) {
      heading.unit = unknown_unit;
    }
    if (heading.unit) {
      title = title.substr(0, mark);
    }
  }
  if (!heading.unit) {
    heading.unit = ends_in_plain_watt(title) ? ColumnUnit{"W"} : power_unit_within(title);
  }
  heading.stem = to_lower(title);
  std::erase_if(heading.stem, [](unsigned char letter) { return std::isalnum(letter) == 0; });
  return heading;
}

bool names_power(std::string_view title) {
  const Heading heading = parse_heading(title);
  if (heading.unit) {
    return heading.unit->stored == "W";
  }
  const std::string& stem = heading.stem;
  return stem.ends_with("power") && !stem.ends_with("apparentpower") && !stem.ends_with("reactivepower");
}

}  // namespace wattbench
