#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "domain/meter/reading.hpp"

namespace wattbench {

/// Reports hold only printable ASCII and line endings.
constexpr bool is_line_byte(char byte) {
  return (byte >= ' ' && byte <= '~') || byte == '\r' || byte == '\n' || byte == '\t';
}

/// Stricter than a general number, so that a damaged byte cannot pass as an exponent.
bool is_printed_number(std::string_view text);

/// The numbers in `key:value,key:value`, as printed. Nothing unless the whole line is well formed.
std::optional<std::vector<Sample>> parse_pairs_line(std::string_view line);

/// The same for one flat JSON object.
std::optional<std::vector<Sample>> parse_json_line(std::string_view line);

}  // namespace wattbench
