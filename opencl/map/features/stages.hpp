#pragma once

#include <memory>
#include <string>
#include <vector>

#include "opencl/map/model/kernel_features.hpp"

namespace llvm {
class Function;
class LLVMContext;
class Module;
}  // namespace llvm

// The three stages from a kernel's source to its counts: compiling, flattening and counting.
namespace wattbench::features {

/// Compiles the source without optimising, for a device with every extension. Throws InputError with the log.
std::unique_ptr<llvm::Module> compile(const KernelLaunch& launch, llvm::LLVMContext& context);

std::vector<std::string> kernel_names(const llvm::Module& module);

/// Returns a copy in which the kernel's calls are inlined, its variables are registers, and nothing repeated
/// or unused is computed. Loops and branches stay as they were written. Throws InputError.
std::unique_ptr<llvm::Module> flattened(const llvm::Module& module, const std::string& kernel);

/// Counts what one work-item of a flattened kernel does. Throws InputError if the launch does not fit it.
KernelCounts counts_of(llvm::Function& kernel, const KernelLaunch& launch);

}  // namespace wattbench::features
