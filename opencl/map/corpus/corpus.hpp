#pragma once

#include "opencl/map/corpus/launch.hpp"

namespace wattbench::corpus {

/// The generated kernels, the sweep's and the NAS benchmarks'.
std::vector<Ladder> built_in_ladders();

/// Each file's kernel at each of its global sizes, and with each of its local sizes that divides that. Throws
/// InputError.
std::vector<Ladder> own_ladders(const std::vector<std::string>& files);

/// Takes one launch of each kernel in turn, the programs mixed and the sizes scattered, so that any first
/// part is a fair sample of the whole.
std::vector<Launch> in_balanced_order(std::vector<Ladder> ladders);

}  // namespace wattbench::corpus
