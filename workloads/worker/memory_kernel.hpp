#pragma once

#include <cstddef>
#include <memory>

#include "workloads/worker/kernel.hpp"

namespace wattbench {

/// Eight times all the last-level caches, and at least 256 MiB, but no more than a quarter of memory.
std::size_t working_set_bytes();

/// Sweeps its own share of the working set, updating it in place. Each line is read once and written once, so
/// the count is exact; a copy would also cause hidden reads of its target.
std::unique_ptr<Kernel> make_memory_kernel(std::size_t bytes);

}  // namespace wattbench
