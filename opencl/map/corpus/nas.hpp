#pragma once

#include "opencl/map/corpus/launch.hpp"

namespace wattbench::corpus {

/// Those of the NAS benchmarks' kernels that can run alone on made-up data. They are the ones shaped for a
/// GPU, since a row compares one kernel on all processors.
std::vector<Ladder> nas_ladders();

}  // namespace wattbench::corpus
