#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace wattbench {

/// An OpenCL device, or a part of one: `INDEX[:CORES]`.
struct ProcessorName {
  /// The device's index in `wattbench-load devices`.
  std::size_t device = 0;
  /// The number of compute units, if this is a sub-device.
  std::optional<std::size_t> cores;

  [[nodiscard]] std::string text() const;
  bool operator==(const ProcessorName&) const = default;
};

/// Both functions throw InputError. The names in a list are separated by commas.
ProcessorName parse_processor(std::string_view text);
std::vector<ProcessorName> parse_processors(std::string_view list);

}  // namespace wattbench
