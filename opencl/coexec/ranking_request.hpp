#pragma once

#include <string>

#include "opencl/map/model/kernel_features.hpp"

// The layer connects to its launcher, sends a launch and shuts down its sending side. The answer is the
// places of the devices that may take the launch, best first, with a space after each.
namespace wattbench::coexec {

std::string to_message(const KernelLaunch& launch);
KernelLaunch launch_from(const std::string& message);

/// Each side sends one message. A broken link leaves it short.
void send_message(int link, std::string_view message);
std::string receive_message(int link);

}  // namespace wattbench::coexec
