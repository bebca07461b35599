#pragma once

// OpenCL 1.2 is what every vendor's driver has. Slow to compile: include it from source files only.
#define CL_HPP_CL_1_2_DEFAULT_BUILD
#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120
#include <CL/opencl.hpp>
#include <vector>

#include "base/text/error.hpp"

namespace wattbench {

/// Every platform's devices, with CPUs last: a CPU's platform can be listed before the GPU's.
std::vector<cl::Device> all_devices();
/// Throws InputError if there is none.
cl::Device device_at(std::size_t index);

/// The library's own message is only the name of the call.
template <typename Action>
auto explaining_errors(Action action) {
  try {
    return action();
  } catch (const cl::BuildError& error) {
    throw Failure("{}\nOpenCL could not build the kernel", error.getBuildLog().front().second);
  } catch (const cl::Error& error) {
    throw Failure("OpenCL's {} failed with error {}", error.what(), error.err());
  }
}

}  // namespace wattbench
