#pragma once

#include <optional>
#include <string>
#include <vector>

#include "opencl/map/model/kernel_features.hpp"

// These run wattbench-features, and throw InputError if it is not installed.
namespace wattbench {

struct Extraction {
  std::optional<KernelFeatures> features;
  /// Why there are none: the compiler's message, say.
  std::string refusal;
};

/// Returns a reply for each launch. Consecutive launches with the same source and options are compiled once.
std::vector<Extraction> extract_features_of_each(const std::vector<KernelLaunch>& launches);

/// Throws InputError if the kernel is refused.
KernelFeatures extract_features(const KernelLaunch& launch);

/// Lists the kernels that the source defines, in its order. Throws InputError if it does not compile.
std::vector<std::string> kernels_in(const KernelLaunch& launch);

}  // namespace wattbench
