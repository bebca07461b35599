#pragma once

#include <cstddef>
#include <memory>

#include "workloads/worker/kernel.hpp"

namespace wattbench {

/// Single-precision multiply-adds.
std::unique_ptr<Kernel> make_gpu_compute_kernel(std::size_t device_index);

/// Reads of a buffer well past the device's caches.
std::unique_ptr<Kernel> make_gpu_memory_kernel(std::size_t device_index);

}  // namespace wattbench
