#pragma once

#include <span>
#include <string>
#include <vector>

#include "opencl/map/model/kernel_features.hpp"

// These functions run wattbench-features, and throw InputError if it is not installed.
namespace wattbench {

/// Returns a reply for each launch. Consecutive launches with the same source and options are compiled once.
std::vector<FeatureReply> extract_features_of_each(std::span<const KernelLaunch> launches);

/// Throws InputError if the kernel is refused.
KernelFeatures extract_features(const KernelLaunch& launch);

/// Lists the kernels that the source defines, in its order. Throws InputError if it does not compile.
std::vector<std::string> kernels_in(const KernelLaunch& launch);

}  // namespace wattbench
