#pragma once

#include <memory>

#include "opencl/map/model/kernel_features.hpp"

namespace llvm {
class LLVMContext;
class Module;
}  // namespace llvm

namespace wattbench::features {

/// Compiles the source without optimising, for a device with every extension. Throws InputError with the log.
std::unique_ptr<llvm::Module> compile(const KernelLaunch& launch, llvm::LLVMContext& context);

}  // namespace wattbench::features
