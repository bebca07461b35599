#pragma once

#include <span>

#include "opencl/map/features/launch_facts.hpp"

namespace llvm {
class Argument;
class Instruction;
}  // namespace llvm

namespace wattbench::features {

struct WorkItem {
  Triple global{};
  Triple local{};
  Triple group{};
};

/// Returns null for an unknown value. An address is a 64-bit integer, and each buffer is far from the others.
llvm::Constant* value_of_parameter(const llvm::Argument& parameter, const LaunchFacts& facts);

/// Computes an instruction from its operands, or a call from its arguments. Without an item, ids are unknown.
llvm::Constant* fold(llvm::Instruction& instruction, std::span<llvm::Constant*> operands,
                     const LaunchFacts& facts, const std::optional<WorkItem>& item);

}  // namespace wattbench::features
