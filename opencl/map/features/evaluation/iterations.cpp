// This part of the evaluator computes a loop's variables at any iteration, and finds its last iteration.
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Instructions.h>

#include <cmath>

#include "opencl/map/features/evaluation/evaluator.hpp"

namespace wattbench::features {
namespace {

/// A variable without a constant step is followed for this many iterations, which covers doubling and
/// halving.
constexpr std::uint64_t most_followed_iterations = 64;
constexpr std::uint64_t most_iterations = 1ULL << 48U;
/// This limits the depth of an expression that is searched for a loop's step.
constexpr int most_levels = 8;

bool is_invariant(const llvm::Value& value, const llvm::Loop& loop, int levels) {
  if (loop.isLoopInvariant(&value)) {
    return true;
  }
  return levels > 0 && !llvm::isa<llvm::PHINode>(value) &&
         llvm::all_of(llvm::cast<llvm::Instruction>(value).operand_values(),
                      [&](const llvm::Value* operand) { return is_invariant(*operand, loop, levels - 1); });
}

/// Whether the value is the variable plus something that is the same in every iteration.
bool is_stepped(const llvm::Value& value, const llvm::PHINode& variable, const llvm::Loop& loop, int levels) {
  if (&value == &variable) {
    return true;
  }
  const auto* step = llvm::dyn_cast<llvm::Instruction>(&value);
  if (!step || levels == 0) {
    return false;
  }
  const auto is_variable = [&](unsigned index) {
    return is_stepped(*step->getOperand(index), variable, loop, levels - 1);
  };
  const auto is_fixed = [&](const llvm::Value* operand) { return is_invariant(*operand, loop, most_levels); };
  switch (step->getOpcode()) {
    case llvm::Instruction::Add:
      return (is_variable(0) && is_fixed(step->getOperand(1))) ||
             (is_variable(1) && is_fixed(step->getOperand(0)));
    case llvm::Instruction::Sub:
    case llvm::Instruction::GetElementPtr:
    case llvm::Instruction::Trunc:
    case llvm::Instruction::SExt:
    case llvm::Instruction::ZExt:
      return is_variable(0) && llvm::all_of(llvm::drop_begin(step->operand_values()), is_fixed);
    default:
      return false;
  }
}

bool has_constant_step(const llvm::PHINode& variable, const llvm::Loop& loop) {
  return llvm::all_of(variable.blocks(), [&](const llvm::BasicBlock* source) {
    return !loop.contains(source) ||
           is_stepped(*variable.getIncomingValueForBlock(source), variable, loop, most_levels);
  });
}

const llvm::APInt* attribute_number(const llvm::Constant* constant) {
  const auto* integer = llvm::dyn_cast_or_null<llvm::ConstantInt>(constant);
  return integer ? &integer->getValue() : nullptr;
}

}  // namespace

llvm::Constant* Evaluator::carried(const llvm::PHINode& variable, Scope& scope) {
  if (!scope.iteration) {
    return nullptr;
  }
  const std::uint64_t iteration = *scope.iteration;
  const auto after = [&](std::uint64_t earlier) {
    return joined(variable, scope.outer->enter(*scope.loop, earlier));
  };
  if (iteration == 0) {
    return joined(variable, *scope.outer);
  }
  if (iteration <= most_followed_iterations) {
    return after(iteration - 1);
  }
  const llvm::APInt* second = has_constant_step(variable, *scope.loop) ? attribute_number(after(0)) : nullptr;
  const llvm::APInt* third = second ? attribute_number(after(1)) : nullptr;
  return third ? llvm::ConstantInt::get(variable.getContext(), *second + (*third - *second) * (iteration - 1))
               : nullptr;
}

/// Returns the first block that this iteration must pass and that is known to leave the loop.
const llvm::BasicBlock* Evaluator::certain_exit(Scope& scope) {
  const llvm::Loop& loop = *scope.loop;
  llvm::SmallVector<llvm::BasicBlock*> latches;
  llvm::SmallVector<llvm::BasicBlock*> exiting;
  loop.getLoopLatches(latches);
  loop.getExitingBlocks(exiting);
  for (const llvm::BasicBlock* block : exiting) {
    if (flow_.loops.getLoopFor(block) == &loop &&
        llvm::all_of(latches, [&](const auto* latch) { return flow_.dominators.dominates(block, latch); })) {
      if (const llvm::BasicBlock* next = successor_in(*block, scope); next && !loop.contains(next)) {
        return block;
      }
    }
  }
  return nullptr;
}

/// Returns the powers of two, and the iterations at which each comparison's sides meet if they move linearly.
std::vector<std::uint64_t> Evaluator::likely_last_iterations(const llvm::Loop& loop, Scope& outer) {
  std::vector<std::uint64_t> likely;
  for (std::uint64_t power = 2 * most_followed_iterations; power <= most_iterations; power *= 2) {
    likely.push_back(power);
  }
  const auto gap_of = [&](const llvm::Instruction& comparison, std::uint64_t iteration) {
    Scope& scope = outer.enter(loop, iteration);
    const llvm::APInt* left = attribute_number(value_in(*comparison.getOperand(0), scope));
    const llvm::APInt* right = attribute_number(value_in(*comparison.getOperand(1), scope));
    return left && right ? (*left - *right).signedRoundToDouble() : std::nan("");
  };
  for (const llvm::BasicBlock* block : loop.blocks()) {
    for (const llvm::Instruction& instruction : *block) {
      if (llvm::isa<llvm::ICmpInst>(instruction) && flow_.loops.getLoopFor(block) == &loop) {
        const double meeting = gap_of(instruction, 0) / (gap_of(instruction, 0) - gap_of(instruction, 1));
        if (meeting >= most_followed_iterations && meeting < most_iterations) {
          const auto whole = static_cast<std::uint64_t>(meeting);
          likely.insert(likely.end(), {whole, whole + 1});
        }
      }
    }
  }
  std::ranges::sort(likely);
  return likely;
}

std::optional<LoopExit> Evaluator::search_for_exit(const llvm::Loop& loop, Scope& outer) {
  const auto exit_at = [&](std::uint64_t iteration) { return certain_exit(outer.enter(loop, iteration)); };
  for (std::uint64_t iteration = 0; iteration <= most_followed_iterations; ++iteration) {
    if (const llvm::BasicBlock* block = exit_at(iteration)) {
      return LoopExit{iteration, block};
    }
  }
  std::uint64_t staying = most_followed_iterations;
  for (std::uint64_t leaving : likely_last_iterations(loop, outer)) {
    if (exit_at(leaving)) {
      while (leaving - staying > 1) {
        const std::uint64_t middle = (staying + leaving) / 2;
        (exit_at(middle) ? leaving : staying) = middle;
      }
      return LoopExit{leaving, exit_at(leaving)};
    }
    staying = leaving;
  }
  return std::nullopt;
}

std::optional<LoopExit> Evaluator::exit_in(const llvm::Loop& loop, Scope& outer) {
  const auto [known, is_new] = outer.exits.try_emplace(&loop);
  if (is_new) {
    known->second = search_for_exit(loop, outer);
  }
  return known->second;
}

}  // namespace wattbench::features
