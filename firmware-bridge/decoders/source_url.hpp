#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "base/config/setting.hpp"

namespace wattbench {

/// SCHEME:TARGET?NAME=VALUE&...
struct SourceUrl {
  std::string scheme;
  std::string target;
  Setting options;
};

/// SUBJECT.ATTRIBUTE=VALUE, as in P1.turns=5. The subject keeps its letter case.
struct SubjectOption {
  std::string subject;
  std::string attribute;
  Setting setting;
};

/// Takes those with one of these attributes out of the options.
std::vector<SubjectOption> take_subject_options(Setting& options,
                                                std::initializer_list<std::string_view> attributes);

/// An option with no value is on, as are true and 1.
bool is_switched_on(const Setting& option);

/// For a source that has none of its own.
void refuse_options(const SourceUrl& url);

/// Refuses a URL that holds a password, without repeating it: URLs are stored, logged and exported.
SourceUrl parse_source_url(std::string_view url);

}  // namespace wattbench
