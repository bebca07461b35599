#pragma once

#include <cstddef>
#include <memory>

#include "workloads/worker/kernel.hpp"

namespace wattbench {

/// Makes a load of single-precision multiply-adds.
std::unique_ptr<Kernel> make_gpu_compute_kernel(std::size_t device_index);

/// Makes a load that reads a buffer much larger than the device's caches.
std::unique_ptr<Kernel> make_gpu_memory_kernel(std::size_t device_index);

}  // namespace wattbench
