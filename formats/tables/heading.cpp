#include "formats/tables/heading.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "base/text/text.hpp"

namespace wattbench {
namespace {

struct Spelling {
  std::string_view text;
  ColumnUnit unit;
};

// "mw" is milliwatts in any case, and likewise "mj" and "mwh": nothing that this measures draws megawatts.
constexpr std::array spellings{
    Spelling{"w", {"W"}},
    Spelling{"watt", {"W"}},
    Spelling{"watts", {"W"}},
    Spelling{"kw", {"W", 1e3}},
    Spelling{"mw", {"W", 1e-3}},
    Spelling{"uw", {"W", 1e-6}},
    Spelling{"µw", {"W", 1e-6}},
    Spelling{"kilowatts", {"W", 1e3}},
    Spelling{"milliwatts", {"W", 1e-3}},
    Spelling{"va", {"VA"}},
    Spelling{"kva", {"VA", 1e3}},
    Spelling{"ma", {"A", 1e-3}},
    Spelling{"mins", {"s", 60}},
    Spelling{"secs", {"s"}},
    Spelling{"j", {"J"}},
    Spelling{"joule", {"J"}},
    Spelling{"joules", {"J"}},
    Spelling{"kj", {"J", 1e3}},
    Spelling{"mj", {"J", 1e-3}},
    Spelling{"uj", {"J", 1e-6}},
    Spelling{"µj", {"J", 1e-6}},
    Spelling{"mwh", {"Wh", 1e-3}},
    Spelling{"uwh", {"Wh", 1e-6}},
    Spelling{"wh", {"Wh"}},
    Spelling{"kwh", {"Wh", 1e3}},
    Spelling{"v", {"V"}},
    Spelling{"a", {"A"}},
    Spelling{"hz", {"Hz"}},
    Spelling{"mhz", {"Hz", 1e6}},
    Spelling{"c", {"degC"}},
    Spelling{"°c", {"degC"}},
    Spelling{"degc", {"degC"}},
    Spelling{"%", {"%"}},
    Spelling{"s", {"s"}},
    Spelling{"sec", {"s"}},
    Spelling{"seconds", {"s"}},
    Spelling{"ms", {"s", 1e-3}},
    Spelling{"millis", {"s", 1e-3}},
    Spelling{"milliseconds", {"s", 1e-3}},
    Spelling{"us", {"s", 1e-6}},
    Spelling{"µs", {"s", 1e-6}},
    Spelling{"ns", {"s", 1e-9}},
    Spelling{"min", {"s", 60}},
    Spelling{"minutes", {"s", 60}},
    Spelling{"h", {"s", 3600}},
    Spelling{"hours", {"s", 3600}},
};

/// A unit of power or energy, as in "Power (kW) total", "power_kw_avg" or "kWh.last_value".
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

}  // namespace

std::optional<ColumnUnit> unit_named(std::string_view text) {
  text = trim(text);
  if (text.size() > 2 && (text.starts_with('(') || text.starts_with('['))) {
    text = text.substr(1, text.size() - 2);
  }
  const auto* found = std::ranges::find(spellings, to_lower(text), &Spelling::text);
  return found == spellings.end() ? std::nullopt : std::optional(found->unit);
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
    heading.unit = power_unit_within(title);
  }
  heading.stem = to_lower(title);
  std::erase_if(heading.stem, [](unsigned char letter) { return std::isalnum(letter) == 0; });
  return heading;
}

}  // namespace wattbench
