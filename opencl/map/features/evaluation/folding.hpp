#pragma once

#include <span>

#include "opencl/map/features/launch_facts.hpp"

namespace llvm {
class Argument;
class Instruction;
}  // namespace llvm

// The result of one instruction from its operands. Null is unknown, and an address is a 64-bit integer.
namespace wattbench::features {

struct WorkItem {
  Triple global{};
  Triple local{};
  Triple group{};
};

/// Each buffer is given an address far from the others.
llvm::Constant* value_of_parameter(const llvm::Argument& parameter, const LaunchFacts& facts);

/// A call's operands are its arguments. Without an item, its ids are unknown.
llvm::Constant* fold(llvm::Instruction& instruction, std::span<llvm::Constant*> operands,
                     const LaunchFacts& facts, const std::optional<WorkItem>& item);

}  // namespace wattbench::features
