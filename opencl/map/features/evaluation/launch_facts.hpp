#pragma once

#include <array>
#include <optional>
#include <span>

#include "opencl/map/model/kernel_features.hpp"

namespace llvm {
class Argument;
class Constant;
class Function;
class Instruction;
}  // namespace llvm

namespace wattbench::features {

using Triple = std::array<std::uint64_t, 3>;

/// A launch's sizes and arguments, checked against one kernel.
struct LaunchFacts {
  /// If these two are false, the sizes below are placeholders.
  bool knows_global = false;
  bool knows_local = false;
  std::size_t dimensions = 1;
  Triple global{};
  Triple local{};
  /// Each parameter's value, or the bytes of a structure, or null if it is unknown.
  std::vector<llvm::Constant*> arguments;

  [[nodiscard]] std::uint64_t groups(std::size_t axis) const {
    return (global.at(axis) + local.at(axis) - 1) / local.at(axis);
  }
};

/// Throws InputError for sizes or arguments that do not fit the kernel.
LaunchFacts facts_of(const KernelLaunch& launch, const llvm::Function& kernel);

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
