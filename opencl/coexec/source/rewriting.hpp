#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "opencl/coexec/geometry.hpp"
#include "opencl/coexec/source/outline.hpp"

// Makes the source from which the layer builds its own copies of a program.
namespace wattbench::coexec {

/// Returns everything that the compiler would read: the macros of the build options, and then the source with
/// its included files expanded. Returns nothing if one of those files cannot be read.
std::optional<std::string> whole_text(const std::string& source, const std::string& build_options);

/// A chunk is launched with a global offset, which leaves five built-in functions wrong. This rewrites the
/// code that calls them to take the whole launch's geometry as extra arguments. It returns nothing if no code
/// calls them. A call that it misses makes the result fail to compile.
std::optional<std::string> rewrite_for_parts(const Outline& outline);

/// The values of those extra arguments, which follow the kernel's own. Each is a ulong4.
using GeometryArguments = std::array<std::array<std::uint64_t, 4>, 4>;
GeometryArguments geometry_arguments(const Geometry& whole, const Box& part);

}  // namespace wattbench::coexec
