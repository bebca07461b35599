#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include "opencl/map/features/evaluation/built_ins.hpp"
#include "opencl/map/features/evaluation/launch_facts.hpp"

namespace wattbench::features {
namespace {

using Operands = std::span<llvm::Constant*>;

constexpr unsigned parameter_address_bits = 48;

llvm::Constant* address_constant(std::uint64_t address, llvm::LLVMContext& context) {
  return llvm::ConstantInt::get(llvm::Type::getInt64Ty(context), address);
}

bool are_integers(Operands operands) {
  return std::ranges::all_of(operands, [](auto* operand) { return llvm::isa<llvm::ConstantInt>(operand); });
}

const llvm::APInt& integer_in(const llvm::Constant* constant) {
  return llvm::cast<llvm::ConstantInt>(constant)->getValue();
}

llvm::Constant* fold_address(const llvm::GetElementPtrInst& element, Operands operands) {
  if (!are_integers(operands)) {
    return nullptr;
  }
  const llvm::DataLayout& layout = element.getDataLayout();
  std::uint64_t address = integer_in(operands.front()).getZExtValue();
  auto level = llvm::gep_type_begin(element);
  for (const llvm::Constant* operand : operands.subspan(1)) {
    const auto index = static_cast<std::uint64_t>(integer_in(operand).getSExtValue());
    address +=
        level.isStruct()
            ? layout.getStructLayout(level.getStructType())->getElementOffset(static_cast<unsigned>(index))
            : level.getSequentialElementStride(layout) * index;
    ++level;
  }
  return address_constant(address, element.getContext());
}

/// The only memory that is known is that of a structure passed by value.
llvm::Constant* fold_load(const llvm::LoadInst& load, Operands operands, const LaunchFacts& facts) {
  if (!are_integers(operands) || load.getType()->isPointerTy()) {
    return nullptr;
  }
  const llvm::APInt& address = integer_in(operands.front());
  const auto index = static_cast<unsigned>(address.lshr(parameter_address_bits).getZExtValue() - 1);
  if (index >= facts.arguments.size() || !facts.arguments[index] ||
      !load.getFunction()->getArg(index)->hasByValAttr()) {
    return nullptr;
  }
  return llvm::ConstantFoldLoadFromConst(facts.arguments[index], load.getType(),
                                         address.getLoBits(parameter_address_bits), load.getDataLayout());
}

std::uint64_t linear_id(const Triple& id, const Triple& size) {
  return (id[2] * size[1] + id[1]) * size[0] + id[0];
}

std::optional<std::uint64_t> answer_to(std::string_view question, std::size_t axis, const LaunchFacts& facts,
                                       const std::optional<WorkItem>& item) {
  const WorkItem ids = item.value_or(WorkItem{});
  const bool knows_local_id = item && facts.knows_local;
  const bool knows_global_id = item && facts.knows_global;
  struct Answer {
    std::string_view question;
    bool is_known;
    std::uint64_t value;
  };
  for (const Answer& answer : {Answer{"get_work_dim", facts.knows_global, facts.dimensions},
                               {"get_global_offset", true, 0},
                               {"get_global_size", facts.knows_global, facts.global.at(axis)},
                               {"get_num_groups", facts.knows_global, facts.groups(axis)},
                               {"get_local_size", facts.knows_local, facts.local.at(axis)},
                               {"get_enqueued_local_size", facts.knows_local, facts.local.at(axis)},
                               {"get_global_id", knows_global_id, ids.global.at(axis)},
                               {"get_group_id", knows_global_id, ids.group.at(axis)},
                               {"get_global_linear_id", knows_global_id, linear_id(ids.global, facts.global)},
                               {"get_local_id", knows_local_id, ids.local.at(axis)},
                               {"get_local_linear_id", knows_local_id, linear_id(ids.local, facts.local)}}) {
    if (answer.question == question && answer.is_known) {
      return answer.value;
    }
  }
  return std::nullopt;
}

/// Evaluates the built-in functions that are common in indices and loop bounds.
std::optional<llvm::APInt> integer_function(std::string_view mangled, Operands operands,
                                            unsigned result_bits) {
  const std::string_view name = plain_name(mangled);
  const bool is_unsigned = takes_unsigned(mangled);
  const auto least = is_unsigned ? llvm::APIntOps::umin : llvm::APIntOps::smin;
  const auto most = is_unsigned ? llvm::APIntOps::umax : llvm::APIntOps::smax;
  const auto at = [&](std::size_t index) { return integer_in(operands[index]); };
  if (name == "min" || name == "max") {
    return (name == "min" ? least : most)(at(0), at(1));
  }
  if (name == "clamp") {
    return least(most(at(0), at(1)), at(2));
  }
  if (name == "mul24" || name == "mad24") {
    return name == "mul24" ? at(0) * at(1) : at(0) * at(1) + at(2);
  }
  if (name == "abs") {
    return is_unsigned ? at(0) : at(0).abs();
  }
  if (name.starts_with("convert_")) {
    return is_unsigned ? at(0).zextOrTrunc(result_bits) : at(0).sextOrTrunc(result_bits);
  }
  return std::nullopt;
}

llvm::Constant* fold_call(const llvm::CallInst& call, Operands operands, const LaunchFacts& facts,
                          const std::optional<WorkItem>& item) {
  if (!call.getCalledFunction() || !call.getType()->isIntegerTy() || !are_integers(operands)) {
    return nullptr;
  }
  const std::string_view mangled = call.getCalledFunction()->getName();
  if (plain_name(mangled).starts_with("get_")) {
    const std::uint64_t axis = operands.empty() ? 0 : integer_in(operands.front()).getZExtValue();
    const auto answer = axis < 3 ? answer_to(plain_name(mangled), axis, facts, item) : std::nullopt;
    return answer ? llvm::ConstantInt::get(call.getType(), *answer) : nullptr;
  }
  const auto result = mangled.starts_with("_Z")
                          ? integer_function(mangled, operands, call.getType()->getIntegerBitWidth())
                          : std::nullopt;
  return result ? llvm::ConstantInt::get(call.getContext(), *result) : nullptr;
}

}  // namespace

llvm::Constant* value_of_parameter(const llvm::Argument& parameter, const LaunchFacts& facts) {
  return parameter.getType()->isPointerTy()
             ? address_constant((parameter.getArgNo() + 1ULL) << parameter_address_bits,
                                parameter.getContext())
             : facts.arguments[parameter.getArgNo()];
}

llvm::Constant* fold(llvm::Instruction& instruction, Operands operands, const LaunchFacts& facts,
                     const std::optional<WorkItem>& item) {
  const llvm::DataLayout& layout = instruction.getDataLayout();
  switch (instruction.getOpcode()) {
    case llvm::Instruction::Alloca:
      return address_constant(0, instruction.getContext());
    case llvm::Instruction::GetElementPtr:
      return fold_address(llvm::cast<llvm::GetElementPtrInst>(instruction), operands);
    case llvm::Instruction::Load:
      return fold_load(llvm::cast<llvm::LoadInst>(instruction), operands, facts);
    case llvm::Instruction::Call:
      return fold_call(llvm::cast<llvm::CallInst>(instruction), operands, facts, item);
    case llvm::Instruction::AddrSpaceCast:
    case llvm::Instruction::IntToPtr:
    case llvm::Instruction::PtrToInt:
      return llvm::ConstantFoldIntegerCast(operands.front(),
                                           instruction.getType()->isPointerTy()
                                               ? layout.getIntPtrType(instruction.getType())
                                               : instruction.getType(),
                                           false, layout);
    case llvm::Instruction::ICmp:
    case llvm::Instruction::FCmp:
      return llvm::ConstantFoldCompareInstOperands(llvm::cast<llvm::CmpInst>(instruction).getPredicate(),
                                                   operands[0], operands[1], layout);
    default:
      return llvm::ConstantFoldInstOperands(&instruction, {operands.data(), operands.size()}, layout);
  }
}

}  // namespace wattbench::features
