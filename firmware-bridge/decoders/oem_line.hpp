#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "core/reading.hpp"

namespace wattbench {

/// The numbers in `key:value,key:value`, as printed. Nothing unless the whole line is well formed.
std::optional<std::vector<Sample>> parse_pairs_line(std::string_view line);

/// The same for one flat JSON object.
std::optional<std::vector<Sample>> parse_json_line(std::string_view line);

}  // namespace wattbench
