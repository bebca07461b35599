#pragma once

#include "opencl/map/model/kernel_counts.hpp"

namespace llvm {
class Function;
}

namespace wattbench::features {

/// For a flattened kernel. Throws InputError if the launch does not fit it.
KernelCounts counts_of(llvm::Function& kernel, const KernelLaunch& launch);

}  // namespace wattbench::features
