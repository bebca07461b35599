#pragma once

#include <optional>
#include <string>
#include <vector>

#include "report/terminal/watt_format.hpp"

namespace wattbench::report {

/// "a, b and c". Past `most` of them, "a, b and 7 more".
std::string list_of(std::vector<std::string> items, std::size_t most = 8);

/// Use this only on text that starts with one of wattbench's own words.
std::string capitalised(std::string text);

std::string signed_watts(const WattFormat& format, double watts);

struct Prefixed {
  double factor = 1;
  std::string unit;
};

/// Chooses the prefix that brings a value below 1000, as in GB/s. A program's own unit takes no prefix.
Prefixed prefixed(double value, const std::string& unit);

/// "2026-03-01 14:05:09 UTC"
std::string date_of(UtcTime time);

}  // namespace wattbench::report
