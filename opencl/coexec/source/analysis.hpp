#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "opencl/coexec/source/outline.hpp"

// Finds out from a kernel's source whether, and how, its launches can be split.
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

enum class Access : std::uint8_t { load, store, unknown };

/// What a kernel may do through a pointer argument. The default assumes the worst.
struct PointerUse {
  Access access = Access::unknown;
  /// No store through the pointer is narrower than this.
  std::size_t element_bytes = 1;
  /// No scalar that is stored through the pointer is wider than this.
  std::size_t widest_bytes = 8;
};

/// A parameter's name and type, as the driver reports them.
struct PointerParameter {
  std::string_view name;
  std::string_view type;
};

/// Follows the pointer through arithmetic, casts, local variables and calls. The access is known only if
/// every use ends in a load or store of a scalar or vector. `const` proves nothing, since compilers let a
/// conversion drop it.
PointerUse use_of(const Outline& outline, std::string_view kernel, const PointerParameter& parameter);

}  // namespace wattbench::coexec
