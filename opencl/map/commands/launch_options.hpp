#pragma once

#include <vector>

#include "opencl/map/commands/set_choice.hpp"
#include "opencl/map/model/kernel_features.hpp"

namespace wattbench {

struct LaunchOptions : MapOptions {
  std::optional<std::string> file;
  std::optional<std::string> kernel;
  std::optional<std::vector<std::uint64_t>> global;
  std::optional<std::vector<std::uint64_t>> local;
  std::optional<std::uint64_t> transfer_bytes;
  std::optional<Setting> known_arguments;
  std::vector<std::string> macros;
  std::string build_options;
};

/// Returns the options that describe a launch, followed by `options`.
std::vector<Option> with_launch_options(const std::vector<Option>& options);

/// Reads the kernel's file. A sweep's description beside it supplies what the options leave out.
KernelLaunch given_launch(const LaunchOptions& options);

/// Tells the user if the length of a loop had to be assumed, and which option would supply it.
void remark_on_unknown_loops(const std::vector<KernelFeatures>& kernels);

}  // namespace wattbench
