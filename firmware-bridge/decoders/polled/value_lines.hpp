#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// The lines that a user's command prints: a number, key:value pairs, or JSON.
namespace wattbench {

/// A unit as a user writes it, in terms of the one that wattbench stores.
struct WrittenUnit {
  std::string_view symbol;
  std::string_view stored;
  double factor = 1;
};

std::optional<WrittenUnit> find_written_unit(std::string_view symbol);

struct LineValue {
  std::string key;
  /// This is empty if neither the key nor the value names a unit.
  std::string unit;
  /// This is NaN where the line says that it has no value.
  double value = 0;
};

/// Returns at least one value, with power in watts and energy in joules. With JSON pointers, only the fields
/// that they name are taken, as watts. Throws Failure, whose message describes the line.
std::vector<LineValue> parse_value_line(std::string_view line, const std::vector<std::string>& pointers = {});

}  // namespace wattbench
