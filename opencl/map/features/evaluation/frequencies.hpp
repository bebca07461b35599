#pragma once

#include "opencl/map/features/evaluation/evaluator.hpp"

namespace wattbench::features {

struct Frequencies {
  /// How often a work-item runs each block. Blocks that this launch cannot reach are left out.
  std::unordered_map<const llvm::BasicBlock*, double> of_block;
  /// The iteration half way through each loop.
  std::map<const llvm::Loop*, std::uint64_t> middle_iterations;
  unsigned loop_depth = 0;
  unsigned unknown_loops = 0;
};

/// A range of even length has two middles.
enum class Middle : std::uint8_t { lower, upper };

WorkItem middle_item(const LaunchFacts& facts, Middle middle);

Frequencies frequencies_of(const Flow& flow, const LaunchFacts& facts);

}  // namespace wattbench::features
