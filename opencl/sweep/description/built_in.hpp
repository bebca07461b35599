#pragma once

#include "opencl/sweep/description/description.hpp"

namespace wattbench::sweep {

/// Each item of `integrate` sums so many strips.
constexpr std::size_t strips_per_item = 1024;
/// Each item of `matmul` computes a square of this side.
constexpr std::size_t block_side = 8;
/// Rows whose length is a power of two would all fall in the same sets of a cache.
constexpr std::size_t row_padding = 16;
constexpr int stream_factor = 3;

/// A built-in by its name, or else a user's file. Throws InputError.
Description describe(const std::string& kernel, Precision precision);

/// What a global size means for this kernel: "matrices of 512 x 512".
std::string problem_of(const Description& kernel, std::uint64_t global);

}  // namespace wattbench::sweep
