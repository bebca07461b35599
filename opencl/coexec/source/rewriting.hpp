#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "opencl/coexec/geometry.hpp"
#include "opencl/coexec/source/outline.hpp"

// A launch of some of the groups shifts the global IDs by an offset, which leaves five built-ins wrong. Code
// that uses them gets the whole launch's geometry as extra arguments, so one build serves every launch.
namespace wattbench::coexec {

/// Nothing if no code uses them. A use that this misses makes the result fail to compile.
std::optional<std::string> rewrite_for_parts(const Outline& outline);

/// The values of those arguments, which follow a kernel's own. Each is a ulong4.
using GeometryArguments = std::array<std::array<std::uint64_t, 4>, 4>;
GeometryArguments geometry_arguments(const Geometry& whole, const Box& part);

}  // namespace wattbench::coexec
