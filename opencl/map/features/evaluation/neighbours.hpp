#pragma once

#include <deque>

#include "opencl/map/features/evaluation/frequencies.hpp"

namespace wattbench::features {

enum class Pattern : std::uint8_t { uniform, coalesced, uncoalesced };

/// The element `index` of an array at `pointer`. Without an index, it is what `pointer` points to.
struct Place {
  llvm::Value* pointer = nullptr;
  std::uint64_t bytes = 0;
  llvm::Value* index = nullptr;
};

/// Compares a few work-items that are adjacent along dimension 0, in the middle of the range.
class Neighbours {
 public:
  Neighbours(const Flow& flow, const LaunchFacts& facts, const Frequencies& frequencies);

  Pattern pattern_of(const Place& place, const llvm::BasicBlock& block);
  bool may_disagree_on(llvm::Value& condition, const llvm::BasicBlock& block);
  /// Returns the value for the first of the work-items.
  std::optional<std::int64_t> integer_at(llvm::Value& value, const llvm::BasicBlock& block);

 private:
  ValueSet varying_;
  std::deque<Evaluator> knowing_;
  std::deque<Evaluator> guessing_;
};

}  // namespace wattbench::features
