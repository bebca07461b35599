#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "opencl/map/model/kernel_features.hpp"

namespace wattbench {

struct FeatureReply {
  /// The kernels that the source defines. There are none if it does not compile.
  std::vector<std::string> kernels;
  std::optional<KernelFeatures> features;
  /// Why there are no features, such as the compiler's message.
  std::string refusal;
};

std::string line_of(const KernelLaunch& launch);
std::string line_of(const FeatureReply& reply);

KernelLaunch parse_launch_line(std::string_view line);
/// Throws Failure if the reply's features are not those of this version.
FeatureReply parse_reply_line(std::string_view line);

}  // namespace wattbench
