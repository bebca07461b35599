#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "base/config/setting.hpp"

namespace wattbench {

/// Whether a driver may change its meter's settings, such as a board's period.
enum class MeterAccess : std::uint8_t { configure, listen_only };

/// The parts of SCHEME:TARGET?NAME=VALUE&...
struct SourceUrl {
  std::string scheme;
  std::string target;
  Setting options;
  MeterAccess access = MeterAccess::configure;
};

/// SUBJECT.ATTRIBUTE=VALUE, as in P1.turns=5. The subject keeps its letter case.
struct SubjectOption {
  std::string subject;
  std::string attribute;
  Setting setting;
};

/// Removes and returns the options that have one of these attributes.
std::vector<SubjectOption> take_subject_options(Setting& options,
                                                std::initializer_list<std::string_view> attributes);

/// An option with no value is on, as are true and 1.
bool is_switched_on(const Setting& option);

/// Whether the URL is `-`, with or without options.
bool is_standard_input(std::string_view url);

/// Splits a URL into its parts, and checks nothing.
SourceUrl split_source_url(std::string_view url);

/// Splits a URL that a user gave. Refuses one that holds a password, because URLs are stored and exported.
SourceUrl parse_source_url(std::string_view url);

}  // namespace wattbench
