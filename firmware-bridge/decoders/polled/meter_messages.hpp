#pragma once

#include <exception>
#include <string>
#include <string_view>
#include <vector>

#include "firmware-bridge/decoders/polled/measurement.hpp"

// wattbench-meter talks to the recorder over a socket, in lines of JSON. Its first line is the meter's
// description. It then answers each byte that it receives with the measurements of one poll. An error takes
// the place of either, and is its last line.
namespace wattbench {

std::string description_message(const MeterDescription& description);
std::string measurements_message(const std::vector<Measurement>& measurements);
std::string error_message(const std::exception& error);

// Given an error's message, these two throw that error.
MeterDescription read_description(std::string_view message);
std::vector<Measurement> read_measurements(std::string_view message);

/// Opening a meter may take several requests, and so may a poll. These are the most timeouts that each may
/// last before the driver counts as stuck.
constexpr int timeouts_to_open = 12;
constexpr int timeouts_to_poll = 4;

}  // namespace wattbench
