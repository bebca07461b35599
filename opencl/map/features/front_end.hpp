#pragma once

#include <memory>

#include "opencl/map/model/kernel_features.hpp"

namespace llvm {
class LLVMContext;
class Module;
}  // namespace llvm

namespace wattbench::features {

/// The source as Clang first translates it, for a device that has every extension. Throws InputError with
/// Clang's messages.
std::unique_ptr<llvm::Module> compile(const KernelLaunch& launch, llvm::LLVMContext& context);

}  // namespace wattbench::features
