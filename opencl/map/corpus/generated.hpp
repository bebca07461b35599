#pragma once

#include "opencl/map/corpus/launch.hpp"

namespace wattbench::corpus {

/// Families of kernels, each of which raises one feature from next to nothing until it dominates.
std::vector<Ladder> generated_ladders();

}  // namespace wattbench::corpus
