#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cli/options/command.hpp"
#include "engine/design/plan.hpp"

// The options that fill the fields of CommonOptions.
namespace wattbench {

Option database_option(std::string help = "The database (the service's, or without one ./wattbench.db)");
Option source_option();
Option channel_option(std::string help = "The channel that measures this machine: P1, or a sum: P4+P5");
Option json_option();
Option campaign_argument(std::string help = "A campaign's number (the latest)");
Option duration_option();
Option margin_option();
Option label_option();
Option notes_option();
Option detach_option();
Option supply_curve_option();
Option force_option();

/// Returns the options given, followed by --window, --lag and --accuracy.
std::vector<Option> with_timing_options(std::vector<Option> options);

/// Parses the number of a campaign or a training set.
std::int64_t parse_id(std::string_view text);

/// Parses one of two words, which stand for the two values of an enumeration or a flag.
template <typename Choice>
Choice parse_either(std::string_view text, std::string_view first, std::string_view second) {
  if (!equal_ignoring_case(text, first) && !equal_ignoring_case(text, second)) {
    throw InputError("write {} or {}", first, second);
  }
  return static_cast<Choice>(equal_ignoring_case(text, second));
}

/// Lays the options that were given over a plan.
void apply_options(const CommonOptions& options, Plan& plan);

/// Throws InputError if a file's extension names a well-known format other than the `format` that will be
/// written. The first of that format's `extensions` is the usual one. Any other name is accepted, such as
/// `-`, /dev/stdout or one from mktemp.
void check_extension(const std::string& name, std::string_view format,
                     const std::vector<std::string>& extensions);

}  // namespace wattbench
