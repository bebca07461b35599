#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace wattbench {

/// A unit as written, in terms of the one that is stored: kW is 1000 W.
struct ColumnUnit {
  std::string_view stored;
  double factor = 1;

  bool operator==(const ColumnUnit&) const = default;
};

/// The unit of a heading whose brackets hold no known unit. It must not be taken for watts or seconds.
constexpr ColumnUnit unknown_unit{"a unit that is not known"};

std::optional<ColumnUnit> unit_named(std::string_view text);

/// A cell may carry its own unit: "78.3 W". Where what follows the digits is no unit, it stays in `number`.
struct Cell {
  std::string_view number;
  std::optional<ColumnUnit> unit;
};

Cell split_cell(std::string_view text);

/// A column's title: "average_w", "Power (kW)" or "power.draw [W]".
struct Heading {
  /// The title's letters and digits in lower case, without the unit.
  std::string stem;
  std::optional<ColumnUnit> unit;
};

Heading parse_heading(std::string_view title);

/// Whether a title has a unit of power, or has no unit and ends in the word, as "CPU Power" does.
bool names_power(std::string_view title);

/// Finds a column by the stem of its title. The stems are tried in order.
std::optional<std::size_t> find_column(const std::vector<std::string>& titles,
                                       std::initializer_list<std::string_view> stems);

}  // namespace wattbench
