#include "opencl/map/features/evaluation/launch_facts.hpp"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>

#include <cmath>
#include <numeric>

#include "base/text/error.hpp"
#include "base/text/text.hpp"

namespace wattbench::features {
namespace {

constexpr Triple stand_in_global{4096, 4096, 4096};
/// A driver that chooses the local size takes a divisor of the range of about this size.
constexpr Triple usual_local{64, 1, 1};

Triple padded(const std::vector<std::uint64_t>& sizes) {
  Triple triple{1, 1, 1};
  if (sizes.size() > triple.size() || std::ranges::count(sizes, 0) > 0) {
    throw InputError("a launch has one to three dimensions, none of them of size 0");
  }
  std::ranges::copy(sizes, triple.begin());
  return triple;
}

std::vector<std::uint64_t> required_local(const llvm::Function& kernel) {
  std::vector<std::uint64_t> sizes;
  if (const llvm::MDNode* required = kernel.getMetadata("reqd_work_group_size")) {
    for (const llvm::MDOperand& size : required->operands()) {
      sizes.push_back(llvm::mdconst::extract<llvm::ConstantInt>(size)->getZExtValue());
    }
  }
  return sizes;
}

std::string declared(const llvm::Argument& parameter, const char* property) {
  const llvm::MDNode* all = parameter.getParent()->getMetadata(property);
  return llvm::cast<llvm::MDString>(all->getOperand(parameter.getArgNo()))->getString().str();
}

const llvm::Argument& parameter_called(const std::string& name, const llvm::Function& kernel) {
  std::vector<std::string> names;
  for (const llvm::Argument& parameter : kernel.args()) {
    if (names.emplace_back(declared(parameter, "kernel_arg_name")) == name ||
        std::to_string(parameter.getArgNo()) == name) {
      return parameter;
    }
  }
  throw InputError("{} has no parameter {}; it has {}", kernel.getName().str(), quote(name),
                   names.empty() ? "none" : join(names));
}

llvm::Constant* constant_of(const KnownArgument::Bytes& bytes, const llvm::Argument& parameter) {
  const llvm::DataLayout& layout = parameter.getParent()->getParent()->getDataLayout();
  llvm::Constant* array = llvm::ConstantDataArray::get(parameter.getContext(), bytes);
  if (parameter.hasByValAttr()) {
    return layout.getTypeAllocSize(parameter.getParamByValType()) == bytes.size() ? array : nullptr;
  }
  llvm::Type* type = parameter.getType();
  const bool fits = (type->isIntOrIntVectorTy() || type->isFPOrFPVectorTy()) &&
                    layout.getTypeAllocSize(type) == bytes.size();
  return fits ? llvm::ConstantFoldLoadFromConst(array, type, layout) : nullptr;
}

template <typename Number>
llvm::Constant* constant_of(Number number, const llvm::Argument& parameter) {
  llvm::Type* type = parameter.getType();
  const auto real = static_cast<double>(number);
  if (type->isFPOrFPVectorTy()) {
    return llvm::ConstantFP::get(type, real);
  }
  const std::string type_name = declared(parameter, "kernel_arg_base_type");
  if (type->isIntegerTy()) {
    const bool is_signed = !type_name.starts_with('u');
    const double end = std::ldexp(1, static_cast<int>(type->getIntegerBitWidth()) - (is_signed ? 1 : 0));
    if (real == std::floor(real) && real < end && real >= (is_signed ? -end : 0)) {
      return real < 0 ? llvm::ConstantInt::getSigned(type, static_cast<std::int64_t>(number))
                      : llvm::ConstantInt::get(type, static_cast<std::uint64_t>(number));
    }
  }
  throw InputError("the parameter {} of {} has the type {}, which cannot take the value {}",
                   declared(parameter, "kernel_arg_name"), parameter.getParent()->getName().str(), type_name,
                   number);
}

}  // namespace

LaunchFacts facts_of(const KernelLaunch& launch, const llvm::Function& kernel) {
  const std::vector<std::uint64_t> local = launch.local.empty() ? required_local(kernel) : launch.local;
  LaunchFacts facts{.knows_global = !launch.global.empty(),
                    .knows_local = !launch.global.empty() || !local.empty(),
                    .dimensions = std::max<std::size_t>(launch.global.size(), 1),
                    .global = launch.global.empty() ? stand_in_global : padded(launch.global),
                    .local = padded(local),
                    .arguments = std::vector<llvm::Constant*>(kernel.arg_size())};
  if (local.empty()) {
    std::ranges::transform(facts.global, usual_local, facts.local.begin(),
                           [](auto range, auto usual) { return std::gcd(range, usual); });
  }
  for (const KnownArgument& argument : launch.arguments) {
    const llvm::Argument& parameter = parameter_called(argument.parameter, kernel);
    facts.arguments[parameter.getArgNo()] =
        std::visit([&](const auto& value) { return constant_of(value, parameter); }, argument.value);
  }
  return facts;
}

}  // namespace wattbench::features
