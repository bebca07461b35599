#pragma once

#include <string>
#include <string_view>

#include "core/setting.hpp"

namespace wattbench {

/// SCHEME:TARGET?NAME=VALUE&...
struct SourceUrl {
  std::string scheme;
  std::string target;
  Setting options;
};

/// Refuses a URL that holds a password, without repeating it: URLs are stored, logged and exported.
SourceUrl parse_source_url(std::string_view url);

}  // namespace wattbench
