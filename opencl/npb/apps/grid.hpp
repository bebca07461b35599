#pragma once

#include <array>

#include "opencl/npb/harness/host_array.hpp"

// The C++ definitions that the files in common/ need. opencl/dialect.cl has their OpenCL counterparts.
#define FUNCTION [[gnu::always_inline]] static inline
#define CONSTANT static constexpr
#define GLOBAL
#define UNUSED [[maybe_unused]]
#define UNROLLED _Pragma("GCC unroll 32")
#define ROLLED _Pragma("GCC unroll 1")

namespace wattbench::npb::apps {

#include "opencl/npb/apps/common/grid.cl"

using Field = HostArray<double>;
using Components = std::array<double, components>;

inline Field zero_field(Grid grid) { return Field(static_cast<std::size_t>(field_size(grid))); }

}  // namespace wattbench::npb::apps
