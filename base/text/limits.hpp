#pragma once

#include <cstddef>

// Input past these is refused with a message that names the limit.
namespace wattbench::limits {

constexpr std::size_t serial_line_bytes = 4096;
constexpr std::size_t mqtt_payload_bytes = 65'536;
constexpr std::size_t channels_per_source = 256;
constexpr std::size_t nodes_per_source = 64;
constexpr std::size_t document_bytes = 1'048'576;
constexpr int nesting_levels = 32;
constexpr std::size_t phases_per_campaign = 100'000;

}  // namespace wattbench::limits
