#pragma once

#include "opencl/sweep/description/description.hpp"

namespace wattbench::sweep {

/// Each item of `integrate` sums this many strips.
constexpr std::size_t strips_per_item = 1024;
/// Each item of `matmul` computes a square of this side.
constexpr std::size_t block_side = 8;
/// Matrix rows are padded, because rows whose length is a power of two would all map to the same cache sets.
constexpr std::size_t row_padding = 16;
constexpr int stream_factor = 3;

/// Returns the built-in kernel of this name, or else reads the user's file. Throws InputError.
Description describe(const std::string& kernel, Precision precision);

/// Describes what a global size means for this kernel, as in "matrices of 512 x 512".
std::string problem_of(const Description& kernel, std::uint64_t global);

}  // namespace wattbench::sweep
