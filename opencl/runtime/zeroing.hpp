#pragma once

#include <functional>

#include "opencl/runtime/api.hpp"

namespace wattbench {

/// Enqueues one command, and gives its event if there is a place for it.
using Enqueuer = std::function<void(cl::Event*)>;

/// NVIDIA's driver hangs on a fill of 2 GiB, and has failed on one that starts there.
constexpr std::size_t largest_fill_bytes = 1U << 30U;

/// The commands that clear a buffer, for an in-order queue. The queue and the buffer must outlive them.
std::vector<Enqueuer> zeroing_steps(const cl::CommandQueue& queue, const cl::Buffer& buffer,
                                    std::size_t bytes, std::size_t step_bytes = largest_fill_bytes);

}  // namespace wattbench
