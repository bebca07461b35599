#pragma once

#include <string>
#include <string_view>

#include "opencl/coexec/source/outline.hpp"

namespace wattbench::coexec {

/// What in a kernel's source would make a split wrong. Each is a reason for the user, or empty.
struct Hazards {
  /// It must run on the device that it was written for.
  std::string to_moving;
  /// It can run anywhere, but whole.
  std::string to_splitting;
};

Hazards hazards_of(const Outline& outline, std::string_view kernel);

/// False only if its results cannot depend on the size of its groups.
bool may_see_its_group(const Outline& outline, std::string_view kernel);

}  // namespace wattbench::coexec
