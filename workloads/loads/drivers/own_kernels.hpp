#pragma once

#include <filesystem>

#include "machine/opencl_devices.hpp"
#include "workloads/loads/driver.hpp"

// The loads that run in wattbench-load.
namespace wattbench {

/// Throws InputError if it is not installed.
std::filesystem::path load_program();

}  // namespace wattbench
