#pragma once

#include "opencl/map/corpus/launch.hpp"

namespace wattbench::corpus {

/// Returns families of kernels, each of which raises one feature from almost nothing until it dominates.
std::vector<Ladder> generated_ladders();

}  // namespace wattbench::corpus
