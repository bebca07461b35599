#pragma once

#include <string>

#include "opencl/map/model/kernel_features.hpp"

// To get a ranking, the layer connects to its launcher and sends a launch. The answer lists the indices of
// the devices that may take the launch, best first, separated by spaces.
namespace wattbench::coexec {

std::string to_message(const KernelLaunch& launch);
KernelLaunch launch_from(const std::string& message);

/// Each side sends one message, and ends it by shutting down. A broken connection truncates the message.
void send_message(int link, std::string_view message);
std::string receive_message(int link);

}  // namespace wattbench::coexec
