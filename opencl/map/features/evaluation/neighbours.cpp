#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>

#include <algorithm>

#include "opencl/map/features/evaluation/built_ins.hpp"
#include "opencl/map/features/evaluation/work_items.hpp"

namespace wattbench::features {
namespace {

bool is_source_of_variation(const llvm::Instruction& instruction, const LaunchFacts& facts) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  if (!call || !call->getCalledFunction()) {
    return false;
  }
  const std::string_view name = plain_name(call->getCalledFunction()->getName());
  // Where a group is one item wide, an item's neighbour is in the next group.
  if (name == "get_global_id" || name == (facts.local[0] == 1 ? "get_group_id" : "get_local_id")) {
    const auto* axis = llvm::dyn_cast<llvm::ConstantInt>(call->getArgOperand(0));
    return axis == nullptr || axis->isZero();
  }
  return name.ends_with("_linear_id") || name == "get_sub_group_local_id" ||
         kind_of_call(name) == CallKind::atomic;
}

/// Returns the values that vary between work-items because this one does.
std::vector<const llvm::Value*> dependants_of(const llvm::Value& value,
                                              const llvm::DominatorTree& dominators) {
  std::vector<const llvm::Value*> dependants(value.user_begin(), value.user_end());
  const auto* instruction = llvm::dyn_cast<llvm::Instruction>(&value);
  if (instruction->mayWriteToMemory()) {
    // A private array then holds different values in each work-item.
    for (const llvm::Value* operand : instruction->operand_values()) {
      if (const llvm::Value* object = llvm::getUnderlyingObject(operand, 0);
          llvm::isa<llvm::AllocaInst>(object)) {
        dependants.push_back(object);
      }
    }
  }
  if (const auto* node = dominators.getNode(instruction->getParent()); node && instruction->isTerminator()) {
    // Where the paths of a divergent branch meet, the work-items bring different values.
    for (const auto* child : node->children()) {
      for (const llvm::PHINode& join : child->getBlock()->phis()) {
        dependants.push_back(&join);
      }
    }
  }
  return dependants;
}

/// Returns the values that may differ between work-items that are neighbours along dimension 0.
ValueSet varying_values(const llvm::Function& kernel, const llvm::DominatorTree& dominators,
                        const LaunchFacts& facts) {
  std::vector<const llvm::Value*> pending;
  for (const llvm::Instruction& instruction : llvm::instructions(kernel)) {
    if (is_source_of_variation(instruction, facts)) {
      pending.push_back(&instruction);
    }
  }
  ValueSet varying;
  while (!pending.empty()) {
    const llvm::Value* value = pending.back();
    pending.pop_back();
    if (varying.insert(value).second) {
      const auto dependants = dependants_of(*value, dominators);
      pending.insert(pending.end(), dependants.begin(), dependants.end());
    }
  }
  return varying;
}

/// With only two items, `a[i / 2]` would look uniform.
constexpr int compared_items = 4;
/// This is early enough to follow every variable to it, and late enough for `a[k * i]` to show its stride.
constexpr std::uint64_t latest_compared_iteration = 7;

std::optional<std::uint64_t> address_of(const Access& access, const llvm::BasicBlock& block,
                                        Evaluator& item) {
  const auto start = item.integer_at(*access.pointer, block);
  const auto index = access.index ? item.integer_at(*access.index, block) : 0;
  if (!start || !index) {
    return std::nullopt;
  }
  return static_cast<std::uint64_t>(*start) + static_cast<std::uint64_t>(*index) * access.bytes;
}

}  // namespace

Neighbours::Neighbours(const Flow& flow, const LaunchFacts& facts, const Frequencies& frequencies)
    : varying_(varying_values(flow.kernel, flow.dominators, facts)) {
  Viewpoint knowing{facts, middle_item(facts, Middle::upper), frequencies.middle_iterations};
  for (auto& [loop, iteration] : knowing.iterations) {
    iteration = std::min(iteration, latest_compared_iteration);
  }
  for (int count = 0; count < compared_items; ++count) {
    Viewpoint guessing = knowing;
    guessing.facts.knows_global = guessing.facts.knows_local = true;
    guessing.never_guessed = &varying_;
    knowing_.emplace_back(flow, knowing);
    guessing_.emplace_back(flow, guessing);
    ++knowing.item->global[0];
    ++(facts.local[0] == 1 ? knowing.item->group : knowing.item->local)[0];
  }
}

Pattern Neighbours::pattern_of(const Access& access, const llvm::BasicBlock& block) {
  if (!varying_.contains(access.pointer) && !varying_.contains(access.index)) {
    return Pattern::uniform;
  }
  std::optional<std::uint64_t> before;
  std::uint64_t longest_step = 0;
  for (Evaluator& item : guessing_) {
    const auto address = address_of(access, block, item);
    if (!address) {
      return Pattern::uncoalesced;
    }
    const std::uint64_t step = *address - before.value_or(*address);
    longest_step = std::max(longest_step, std::min(step, -step));
    before = address;
  }
  if (longest_step == 0) {
    return Pattern::uniform;
  }
  return longest_step <= access.bytes ? Pattern::coalesced : Pattern::uncoalesced;
}

bool Neighbours::may_disagree_on(llvm::Value& condition, const llvm::BasicBlock& block) {
  if (!varying_.contains(&condition)) {
    return false;
  }
  const auto first = integer_at(condition, block);
  return !first || std::ranges::any_of(
                       knowing_, [&](Evaluator& item) { return item.integer_at(condition, block) != first; });
}

std::optional<std::int64_t> Neighbours::integer_at(llvm::Value& value, const llvm::BasicBlock& block) {
  return knowing_.front().integer_at(value, block);
}

}  // namespace wattbench::features
