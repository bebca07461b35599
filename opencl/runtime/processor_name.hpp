#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace wattbench {

/// An OpenCL device, or a part of one: `INDEX[:CORES]`.
struct ProcessorName {
  /// Its place in `wattbench-load devices`.
  std::size_t device = 0;
  /// The compute units of a sub-device.
  std::optional<std::size_t> cores;

  [[nodiscard]] std::string text() const;
  bool operator==(const ProcessorName&) const = default;
};

/// Both throw InputError. A list has commas between its names.
ProcessorName parse_processor(std::string_view text);
std::vector<ProcessorName> parse_processors(std::string_view list);

}  // namespace wattbench
