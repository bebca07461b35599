#pragma once

#include <string>
#include <string_view>

#include "opencl/coexec/source/outline.hpp"

namespace wattbench::coexec {

/// The reasons in a kernel's source why it cannot be shared. Each is a message for the user, or empty.
struct Hazards {
  /// Why the kernel must stay on the program's own device.
  std::string to_moving;
  /// Why the kernel can run on any device, but only as a whole.
  std::string to_splitting;
};

Hazards hazards_of(const Outline& outline, std::string_view kernel);

/// Returns false only if the kernel's results cannot depend on the size of its work-groups.
bool may_see_its_group(const Outline& outline, std::string_view kernel);

}  // namespace wattbench::coexec
