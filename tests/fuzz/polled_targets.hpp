#pragma once

#include <string_view>

// The fuzz targets for polled meters. Each returns how many values came out.
namespace wattbench::test {

/// The lines of a command, which also go through the poller.
std::size_t fuzz_value_lines(std::string_view bytes);
/// A document on each line, after its path and a space. They are offered as each plug and as a BMC.
std::size_t fuzz_json_meters(std::string_view bytes);
/// A reply on each line.
std::size_t fuzz_prometheus(std::string_view bytes);

}  // namespace wattbench::test
