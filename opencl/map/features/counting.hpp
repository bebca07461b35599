#pragma once

#include "opencl/map/model/kernel_counts.hpp"

namespace llvm {
class Function;
}

namespace wattbench::features {

/// Counts what one work-item of a flattened kernel does. Throws InputError if the launch does not fit it.
KernelCounts counts_of(llvm::Function& kernel, const KernelLaunch& launch);

}  // namespace wattbench::features
