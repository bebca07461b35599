#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "firmware-bridge/decoders/mqtt/node_tables.hpp"

// Lines of numbers separated by spaces: radio frames, a node's values in columns, and EmonLib's five.
namespace wattbench {

enum class LineFormat : std::uint8_t { pairs, radio, columns, emonlib };

constexpr auto names_of(LineFormat /*tag*/) { return std::array{"pairs", "radio", "columns", "emonlib"}; }

struct NumbersLine {
  std::optional<int> node;
  std::vector<Sample> samples;
  /// From the board on the port itself, and not from one that it heard by radio.
  bool is_direct = false;
};

/// Whether it starts with OK or holds nothing but numbers.
bool is_numbers_line(std::string_view line);

/// The format that such a line is sure to have, if any.
std::optional<LineFormat> format_of_numbers(std::string_view line, const NodeTables& tables);

/// Nothing if it is damaged. Throws Misfit.
std::optional<NumbersLine> parse_numbers_line(std::string_view line, LineFormat format,
                                              const NodeTables& tables);

}  // namespace wattbench
