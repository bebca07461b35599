#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "workloads/coexec/source/outline.hpp"

namespace wattbench::coexec {

enum class Access : std::uint8_t { load, store, unknown };

/// What a kernel may do through a pointer argument. The default assumes the worst.
struct PointerUse {
  Access access = Access::unknown;
  /// No store through it is narrower.
  std::size_t element_bytes = 1;
};

/// As the compiler reports it.
struct PointerParameter {
  std::string_view name;
  std::string_view type;
  bool is_const = false;
};

/// It is known where every use is a plain `name[index]` of a plain type, or where nothing casts `const` away.
PointerUse use_of(const Outline& outline, std::string_view kernel, const PointerParameter& parameter);

}  // namespace wattbench::coexec
