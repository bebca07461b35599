#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <string>

#include "workloads/worker/kernel.hpp"

namespace wattbench {

using GpuKernelFactory = std::function<std::unique_ptr<Kernel>(std::size_t device_index)>;

/// The kernels of the GPU loads, by the kind that the catalogue gives each.
std::map<std::string, GpuKernelFactory> gpu_kernels();

}  // namespace wattbench
