#pragma once

#include "opencl/map/corpus/launch.hpp"

namespace wattbench::corpus {

/// Returns the generated kernels, the sweep's kernels and those of the NAS benchmarks.
std::vector<Ladder> built_in_ladders();

/// Returns each file's kernel at each global size, with each local size that divides it. Throws InputError.
std::vector<Ladder> own_ladders(const std::vector<std::string>& files);

/// Orders the launches so that any prefix is a fair sample of the whole. It takes one launch of each kernel
/// in turn, mixing the programs and scattering the sizes.
std::vector<Launch> in_balanced_order(std::vector<Ladder> ladders);

}  // namespace wattbench::corpus
