#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "domain/meter/reading.hpp"
#include "firmware-bridge/decoders/mqtt/node_tables.hpp"

// Parsers for one line from a serial port. It holds keys with values, or numbers separated by spaces: a radio
// frame, a node's values in columns, or EmonLib's five values.
namespace wattbench {

enum class LineFormat : std::uint8_t { pairs, radio, columns, emonlib };

constexpr auto names_of(LineFormat /*tag*/) { return std::array{"pairs", "radio", "columns", "emonlib"}; }

struct NumbersLine {
  std::optional<int> node;
  std::vector<Sample> samples;
  /// Whether the line is from the board on the port itself, and not from one that it heard by radio.
  bool is_direct = false;
};

/// Whether a line starts with OK or holds nothing but numbers.
bool is_numbers_line(std::string_view line);

/// The format that such a line is sure to have, if any.
std::optional<LineFormat> format_of_numbers(std::string_view line, const NodeTables& tables);

/// Returns nothing for a damaged line. Throws Misfit if the line does not fit its node's table.
std::optional<NumbersLine> parse_numbers_line(std::string_view line, LineFormat format,
                                              const NodeTables& tables);

/// Reports hold only printable ASCII and line endings.
constexpr bool is_line_byte(char byte) {
  return (byte >= ' ' && byte <= '~') || byte == '\r' || byte == '\n' || byte == '\t';
}

/// This is stricter than a general parser of numbers, so that a damaged byte cannot pass as an exponent.
bool is_printed_number(std::string_view text);

/// The numbers in `key:value,key:value`, as printed. Nothing unless the whole line is well formed.
std::optional<std::vector<Sample>> parse_pairs_line(std::string_view line);

/// Parses the samples of a line that holds one flat JSON object.
std::optional<std::vector<Sample>> parse_json_line(std::string_view line);

}  // namespace wattbench
