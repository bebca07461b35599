#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "opencl/coexec/source/outline.hpp"

namespace wattbench::coexec {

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
