#pragma once

#include <array>
#include <optional>

#include "opencl/map/model/kernel_features.hpp"

namespace llvm {
class Constant;
class Function;
}  // namespace llvm

namespace wattbench::features {

using Triple = std::array<std::uint64_t, 3>;

/// A launch in the terms of one kernel.
struct LaunchFacts {
  /// Where these two are false, the sizes below are stand-ins.
  bool knows_global = false;
  bool knows_local = false;
  std::size_t dimensions = 1;
  Triple global{};
  Triple local{};
  /// For each parameter: its value, the bytes of a structure, or null.
  std::vector<llvm::Constant*> arguments;

  [[nodiscard]] std::uint64_t groups(std::size_t axis) const {
    return (global.at(axis) + local.at(axis) - 1) / local.at(axis);
  }
};

/// Throws InputError for sizes or arguments that do not fit the kernel.
LaunchFacts facts_of(const KernelLaunch& launch, const llvm::Function& kernel);

}  // namespace wattbench::features
