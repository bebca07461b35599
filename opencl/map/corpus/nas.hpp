#pragma once

#include "opencl/map/corpus/launch.hpp"

namespace wattbench::corpus {

/// Returns the NAS kernels that can run alone on synthetic data. They are the GPU variants, because a row
/// compares the same kernel on all processors.
std::vector<Ladder> nas_ladders();

}  // namespace wattbench::corpus
