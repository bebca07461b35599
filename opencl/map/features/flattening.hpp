#pragma once

#include <memory>
#include <string>
#include <vector>

namespace llvm {
class Module;
}

namespace wattbench::features {

std::vector<std::string> kernel_names(const llvm::Module& module);

/// Returns a copy in which the kernel's calls are inlined, its variables are registers, and nothing repeated
/// or unused is computed. Loops and branches stay as they were written. Throws InputError.
std::unique_ptr<llvm::Module> flattened(const llvm::Module& module, const std::string& kernel);

}  // namespace wattbench::features
