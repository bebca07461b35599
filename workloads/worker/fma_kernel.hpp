#pragma once

#include <memory>

#include "workloads/worker/kernel.hpp"

namespace wattbench {

/// Single-precision multiply-adds in registers, on the widest vectors that the processor has.
std::unique_ptr<Kernel> make_fma_kernel();

}  // namespace wattbench
