#pragma once

#include <deque>

#include "opencl/map/features/evaluation/frequencies.hpp"

namespace wattbench::features {

enum class Pattern : std::uint8_t { uniform, coalesced, uncoalesced };

/// Element `index` of an array at `pointer`, or without an index, what `pointer` points to.
struct Place {
  llvm::Value* pointer = nullptr;
  std::uint64_t bytes = 0;
  llvm::Value* index = nullptr;
};

/// A few work-items side by side along dimension 0, in the middle of the range.
class Neighbours {
 public:
  Neighbours(const Flow& flow, const LaunchFacts& facts, const Frequencies& frequencies);

  Pattern pattern_of(const Place& place, const llvm::BasicBlock& block);
  bool may_disagree_on(llvm::Value& condition, const llvm::BasicBlock& block);
  /// As the first of them has it.
  std::optional<std::int64_t> integer_at(llvm::Value& value, const llvm::BasicBlock& block);

 private:
  ValueSet varying_;
  std::deque<Evaluator> knowing_;
  std::deque<Evaluator> guessing_;
};

}  // namespace wattbench::features
