#pragma once

#include <string_view>
#include <vector>

#include "opencl/map/model/kernel_features.hpp"

namespace wattbench {

/// The number of iterations that is assumed for a loop whose length does not follow from the launch.
constexpr int assumed_trip_count = 10;

/// The counts for one work-item. docs/map-features.md defines each.
struct KernelCounts {
  double scalar_int_ops = 0;
  double vector_int_ops = 0;
  double scalar_float_ops = 0;
  double vector_float_ops = 0;
  double operations = 0;
  double double_ops = 0;
  double divisions = 0;
  double special_functions = 0;
  double scalar_global_accesses = 0;
  double vector_global_accesses = 0;
  double scalar_local_accesses = 0;
  double vector_local_accesses = 0;
  double private_accesses = 0;
  double coalesced_accesses = 0;
  double uncoalesced_accesses = 0;
  double uniform_accesses = 0;
  double global_bytes = 0;
  double barriers = 0;
  double branches = 0;
  double divergent_branches = 0;
  double atomics = 0;
  double local_atomics = 0;
  double loop_depth = 0;
  double unknown_loops = 0;
};

/// Returns the features in the order of `kernel_feature_names`.
std::vector<double> feature_values(const KernelCounts& counts, const KernelLaunch& launch);

}  // namespace wattbench
