#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

#include "cli/options/command.hpp"
#include "domain/meter/reading.hpp"

namespace wattbench {

Option database_option();
Option source_option();
Option channel_option();
Option json_option();
Option campaign_argument();
Option duration_option();
Option margin_option();
Option label_option();
Option notes_option();
Option detach_option();
Option supply_curve_option();

/// The options given, followed by --window, --lag and --accuracy.
std::vector<Option> with_timing_options(std::vector<Option> options);

std::filesystem::path database_file(const Arguments& arguments);
std::optional<std::int64_t> campaign_id(const Arguments& arguments);
GivenTiming given_timing(const Arguments& arguments);
std::optional<std::string> given_supply_curve(const Arguments& arguments);
constexpr Nanoseconds for_ever = std::chrono::years(100);

/// --for, or for ever.
Nanoseconds given_duration(const Arguments& arguments);

}  // namespace wattbench
