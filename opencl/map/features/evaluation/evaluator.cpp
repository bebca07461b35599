#include "opencl/map/features/evaluation/evaluator.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Instructions.h>

namespace wattbench::features {
namespace {

/// Beyond these limits a value is unknown. The first guards the stack, and the second bounds the time.
constexpr int deepest_expression = 4000;
constexpr std::size_t most_steps = 2'000'000;

/// The value is large, to resemble a size. It is odd, so that its powers never wrap to 0. It ends in ones, to
/// resemble a mask.
constexpr std::uint64_t arbitrary_integer = 0x2f5a'7fff;
constexpr double arbitrary_real = 3;

const llvm::ConstantInt* as_integer(const llvm::Constant* constant) {
  return llvm::dyn_cast_or_null<llvm::ConstantInt>(constant);
}

}  // namespace

Evaluator::Scope& Evaluator::Scope::enter(const llvm::Loop& inner_loop,
                                          std::optional<std::uint64_t> inner_iteration) {
  std::unique_ptr<Scope>& scope = inner[{&inner_loop, inner_iteration}];
  if (!scope) {
    scope = std::make_unique<Scope>(Scope{this, &inner_loop, inner_iteration});
  }
  return *scope;
}

std::optional<std::int64_t> Evaluator::integer_at(llvm::Value& value, const llvm::BasicBlock& block) {
  const auto* integer = as_integer(value_in(value, chosen_scope(flow_.loops.getLoopFor(&block))));
  return integer ? integer->getValue().trySExtValue() : std::nullopt;
}

const llvm::BasicBlock* Evaluator::successor_of(const llvm::BasicBlock& block) {
  return successor_in(block, chosen_scope(flow_.loops.getLoopFor(&block)));
}

std::optional<LoopExit> Evaluator::exit_of(const llvm::Loop& loop) {
  return exit_in(loop, chosen_scope(loop.getParentLoop()));
}

Evaluator::Scope& Evaluator::chosen_scope(const llvm::Loop* loop) {
  if (!loop) {
    return outermost_;
  }
  const auto chosen = viewpoint_.iterations.find(loop);
  return chosen_scope(loop->getParentLoop())
      .enter(*loop, chosen == viewpoint_.iterations.end() ? std::nullopt : std::optional(chosen->second));
}

/// After a loop, its values are those of its last iteration.
Evaluator::Scope& Evaluator::scope_of(const llvm::BasicBlock& block, Scope& seen_from) {
  Scope* scope = &seen_from;
  while (scope->loop && !scope->loop->contains(&block)) {
    scope = scope->outer;
  }
  while (scope->loop != flow_.loops.getLoopFor(&block)) {
    const llvm::Loop* finished = flow_.loops.getLoopFor(&block);
    while (finished->getParentLoop() != scope->loop) {
      finished = finished->getParentLoop();
    }
    const auto exit = exit_in(*finished, *scope);
    const bool is_only_exit = exit && finished->getExitingBlock() == exit->block;
    scope = &scope->enter(*finished, is_only_exit ? std::optional(exit->iteration) : std::nullopt);
  }
  return *scope;
}

llvm::Constant* Evaluator::value_in(llvm::Value& value, Scope& scope) {
  if (auto* constant = llvm::dyn_cast<llvm::Constant>(&value)) {
    return value.getType()->isPointerTy() ? llvm::ConstantInt::get(value.getContext(), llvm::APInt(64, 0))
                                          : constant;
  }
  if (const auto* parameter = llvm::dyn_cast<llvm::Argument>(&value)) {
    return or_guessed(value_of_parameter(*parameter, viewpoint_.facts), value);
  }
  auto* instruction = llvm::dyn_cast<llvm::Instruction>(&value);
  if (!instruction || depth_ >= deepest_expression) {
    return nullptr;
  }
  ++depth_;
  Scope& home = scope_of(*instruction->getParent(), scope);
  // The value is unknown while it is being computed, which ends any cycle that `goto` has made.
  if (home.values.try_emplace(&value, nullptr).second && ++steps_ < most_steps) {
    llvm::Constant* result = or_guessed(computed(*instruction, home), value);
    home.values[&value] = result;
  }
  --depth_;
  return home.values[&value];
}

llvm::Constant* Evaluator::or_guessed(llvm::Constant* known, const llvm::Value& value) const {
  if ((known != nullptr && !llvm::isa<llvm::UndefValue>(known)) || viewpoint_.never_guessed == nullptr ||
      viewpoint_.never_guessed->contains(&value)) {
    return known;
  }
  llvm::Type* type =
      value.getType()->isPointerTy() ? llvm::Type::getInt64Ty(value.getContext()) : value.getType();
  if (type->isIntOrIntVectorTy()) {
    return llvm::ConstantInt::get(type, arbitrary_integer);
  }
  return type->isFPOrFPVectorTy() ? llvm::ConstantFP::get(type, arbitrary_real) : nullptr;
}

llvm::Constant* Evaluator::computed(llvm::Instruction& instruction, Scope& scope) {
  if (const auto* join = llvm::dyn_cast<llvm::PHINode>(&instruction)) {
    return flow_.loops.isLoopHeader(join->getParent()) ? carried(*join, scope) : joined(*join, scope);
  }
  auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  llvm::SmallVector<llvm::Constant*, 4> operands;
  for (llvm::Value* operand : call ? call->args() : instruction.operands()) {
    if (operands.emplace_back(value_in(*operand, scope)) == nullptr) {
      return nullptr;
    }
  }
  return fold(instruction, {operands.data(), operands.size()}, viewpoint_.facts, viewpoint_.item);
}

const llvm::BasicBlock* Evaluator::successor_in(const llvm::BasicBlock& block, Scope& scope) {
  if (const llvm::BasicBlock* only = block.getUniqueSuccessor(); only || llvm::succ_empty(&block)) {
    return only;
  }
  const llvm::Instruction* jump = block.getTerminator();
  const auto* condition = as_integer(value_in(*jump->getOperand(0), scope));
  if (!condition) {
    return nullptr;
  }
  if (const auto* choice = llvm::dyn_cast<llvm::SwitchInst>(jump)) {
    return choice->findCaseValue(condition)->getCaseSuccessor();
  }
  return jump->getSuccessor(condition->isZero() ? 1 : 0);
}

/// Whether no known branch blocks the path to `to` through `from`, starting at the dominator of `to`.
bool Evaluator::may_arrive(const llvm::BasicBlock& from, const llvm::BasicBlock& to, Scope& scope) {
  const auto* node = flow_.dominators.getNode(&to);
  const llvm::BasicBlock* fork = node && node->getIDom() ? node->getIDom()->getBlock() : nullptr;
  llvm::SmallPtrSet<const llvm::BasicBlock*, 8> seen;
  llvm::SmallVector<std::pair<const llvm::BasicBlock*, const llvm::BasicBlock*>> edges{{&from, &to}};
  while (!edges.empty()) {
    const auto [source, target] = edges.pop_back_val();
    const bool is_here = flow_.loops.getLoopFor(source) == scope.loop;
    if (const llvm::BasicBlock* next = is_here ? successor_in(*source, scope) : nullptr;
        next && next != target) {
      continue;
    }
    if (source == fork || (scope.loop && source == scope.loop->getHeader())) {
      return true;
    }
    if (seen.insert(source).second) {
      for (const llvm::BasicBlock* before : llvm::predecessors(source)) {
        edges.emplace_back(before, source);
      }
    }
  }
  return false;
}

/// Returns the value on which all the possible paths agree. For a loop's header, the scope selects either the
/// paths that enter the loop or those that repeat it.
llvm::Constant* Evaluator::joined(const llvm::PHINode& join, Scope& scope) {
  const llvm::BasicBlock& block = *join.getParent();
  llvm::SmallVector<const llvm::BasicBlock*> sources(join.blocks());
  if (flow_.loops.isLoopHeader(&block)) {
    const llvm::Loop* loop = flow_.loops.getLoopFor(&block);
    llvm::erase_if(sources,
                   [&](const auto* source) { return loop->contains(source) != (scope.loop == loop); });
  }
  llvm::Constant* agreed = nullptr;
  for (const llvm::BasicBlock* source : sources) {
    if (sources.size() == 1 || may_arrive(*source, block, scope)) {
      llvm::Constant* value = value_in(*join.getIncomingValueForBlock(source), scope);
      if (!value || (agreed && agreed != value)) {
        return nullptr;
      }
      agreed = value;
    }
  }
  return agreed;
}

}  // namespace wattbench::features
