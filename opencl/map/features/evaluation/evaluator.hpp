#pragma once

#include <map>
#include <memory>
#include <unordered_map>
#include <unordered_set>

#include "opencl/map/features/evaluation/launch_facts.hpp"

namespace llvm {
class BasicBlock;
class DominatorTree;
class Loop;
class LoopInfo;
class PHINode;
class Value;
}  // namespace llvm

namespace wattbench::features {

using ValueSet = std::unordered_set<const llvm::Value*>;

/// The control flow of a flattened kernel.
struct Flow {
  const llvm::Function& kernel;
  const llvm::DominatorTree& dominators;
  const llvm::LoopInfo& loops;
};

/// The work-item that an evaluator follows, and the iteration of each loop.
struct Viewpoint {
  LaunchFacts facts;
  /// Without an item, only values that hold for every item are known.
  std::optional<WorkItem> item;
  /// Iterations count from 0. In an unlisted loop, only values that hold for every iteration are known.
  std::map<const llvm::Loop*, std::uint64_t> iterations;
  /// If this is set, an unknown value that is not in it is replaced by an arbitrary one. That is enough to
  /// compare the addresses of neighbouring work-items.
  const ValueSet* never_guessed = nullptr;
};

/// The iteration, counted from 0, in which a loop is left, and the block that leaves it.
struct LoopExit {
  std::uint64_t iteration = 0;
  const llvm::BasicBlock* block = nullptr;
};

/// Computes the values in a kernel that follow from its launch, without running through its loops. LLVM's
/// scalar evolution gives up on OpenCL's mixture of int and size_t, whereas concrete numbers need no proof.
class Evaluator {
 public:
  Evaluator(const Flow& flow, Viewpoint viewpoint) : flow_(flow), viewpoint_(std::move(viewpoint)) {}

  /// Sets the iteration in which later queries see this loop and those within it.
  void choose_iteration(const llvm::Loop& loop, std::uint64_t iteration) {
    viewpoint_.iterations[&loop] = iteration;
  }

  /// Returns an integer or an address, as that block sees it.
  std::optional<std::int64_t> integer_at(llvm::Value& value, const llvm::BasicBlock& block);
  /// Returns null if the branch could go either way.
  const llvm::BasicBlock* successor_of(const llvm::BasicBlock& block);
  /// Returns the first exit that is certain. An exit that depends on data may come sooner.
  std::optional<LoopExit> exit_of(const llvm::Loop& loop);

 private:
  /// The values in one iteration of one loop, or outside all loops.
  struct Scope {
    Scope* outer = nullptr;
    const llvm::Loop* loop = nullptr;
    std::optional<std::uint64_t> iteration;
    std::unordered_map<const llvm::Value*, llvm::Constant*> values;
    std::map<const llvm::Loop*, std::optional<LoopExit>> exits;
    std::map<std::pair<const llvm::Loop*, std::optional<std::uint64_t>>, std::unique_ptr<Scope>> inner;

    Scope& enter(const llvm::Loop& inner_loop, std::optional<std::uint64_t> inner_iteration);
  };

  // evaluator.cpp
  Scope& chosen_scope(const llvm::Loop* loop);
  Scope& scope_of(const llvm::BasicBlock& block, Scope& seen_from);
  llvm::Constant* value_in(llvm::Value& value, Scope& scope);
  llvm::Constant* or_guessed(llvm::Constant* known, const llvm::Value& value) const;
  llvm::Constant* computed(llvm::Instruction& instruction, Scope& scope);
  const llvm::BasicBlock* successor_in(const llvm::BasicBlock& block, Scope& scope);
  bool may_arrive(const llvm::BasicBlock& from, const llvm::BasicBlock& to, Scope& scope);
  llvm::Constant* joined(const llvm::PHINode& join, Scope& scope);

  // iterations.cpp
  llvm::Constant* carried(const llvm::PHINode& variable, Scope& scope);
  const llvm::BasicBlock* certain_exit(Scope& scope);
  std::vector<std::uint64_t> likely_last_iterations(const llvm::Loop& loop, Scope& outer);
  std::optional<LoopExit> search_for_exit(const llvm::Loop& loop, Scope& outer);
  std::optional<LoopExit> exit_in(const llvm::Loop& loop, Scope& outer);

  const Flow& flow_;
  Viewpoint viewpoint_;
  Scope outermost_;
  int depth_ = 0;
  std::size_t steps_ = 0;
};

}  // namespace wattbench::features
