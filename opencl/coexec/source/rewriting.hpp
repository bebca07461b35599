#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "opencl/coexec/geometry.hpp"
#include "opencl/coexec/source/outline.hpp"

namespace wattbench::coexec {

/// A chunk is launched with a global offset, which leaves five built-in functions wrong. This rewrites the
/// code that calls them to take the whole launch's geometry as extra arguments. It returns nothing if no code
/// calls them. A call that it misses makes the result fail to compile.
std::optional<std::string> rewrite_for_parts(const Outline& outline);

/// The values of those extra arguments, which follow the kernel's own. Each is a ulong4.
using GeometryArguments = std::array<std::array<std::uint64_t, 4>, 4>;
GeometryArguments geometry_arguments(const Geometry& whole, const Box& part);

}  // namespace wattbench::coexec
