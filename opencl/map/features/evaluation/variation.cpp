#include "opencl/map/features/evaluation/variation.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>

#include "opencl/map/features/evaluation/built_ins.hpp"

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

}  // namespace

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

}  // namespace wattbench::features
