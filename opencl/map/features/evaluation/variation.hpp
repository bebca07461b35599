#pragma once

#include <unordered_set>

#include "opencl/map/features/launch_facts.hpp"

namespace llvm {
class DominatorTree;
class Value;
}  // namespace llvm

namespace wattbench::features {

using ValueSet = std::unordered_set<const llvm::Value*>;

ValueSet varying_values(const llvm::Function& kernel, const llvm::DominatorTree& dominators,
                        const LaunchFacts& facts);

}  // namespace wattbench::features
