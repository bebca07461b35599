#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "opencl/map/model/kernel_features.hpp"

// wattbench-features reads a line of JSON for each launch, and answers with another.
namespace wattbench {

struct FeatureReply {
  /// All that the source defines. None if it does not compile.
  std::vector<std::string> kernels;
  std::optional<KernelFeatures> features;
  /// Why there are no features.
  std::string refusal;
};

std::string line_of(const KernelLaunch& launch);
std::string line_of(const FeatureReply& reply);

KernelLaunch parse_launch_line(std::string_view line);
/// Throws Failure if its features are not those of this version.
FeatureReply parse_reply_line(std::string_view line);

}  // namespace wattbench
