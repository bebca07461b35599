#pragma once

#include <memory>
#include <string>
#include <vector>

namespace llvm {
class Module;
}

namespace wattbench::features {

std::vector<std::string> kernel_names(const llvm::Module& module);

/// A copy in which that kernel holds all that it calls, its variables are registers, and nothing is computed
/// twice or in vain. Loops and branches stay as they were written. Throws InputError.
std::unique_ptr<llvm::Module> flattened(const llvm::Module& module, const std::string& kernel);

}  // namespace wattbench::features
