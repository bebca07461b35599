#include <llvm-c/Core.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include "base/text/error.hpp"
#include "opencl/map/features/stages.hpp"

namespace wattbench::features {
namespace {

/// Nested calls can expand a short source beyond any memory.
constexpr double most_instructions = 1e6;
constexpr double being_measured = -1;

using InlinedSizes = llvm::DenseMap<const llvm::Function*, double>;

/// Built-in functions have mangled or reserved names.
bool is_built_in(llvm::StringRef name) {
  return name.starts_with("_") || name.starts_with("llvm.") || name == "printf";
}

/// Returns the function's size after inlining, and enters each function that it reaches into `sizes`.
double inlined_size(const llvm::Function& function, InlinedSizes& sizes) {
  if (const auto [known, is_new] = sizes.try_emplace(&function, being_measured); !is_new) {
    if (known->second == being_measured) {
      throw InputError("{} calls itself, which OpenCL forbids", function.getName().str());
    }
    return known->second;
  }
  if (function.isDeclaration() && !is_built_in(function.getName())) {
    throw InputError("{} is called but not defined; include the file that defines it",
                     function.getName().str());
  }
  double size = function.getInstructionCount();
  for (const llvm::Instruction& instruction : llvm::instructions(function)) {
    if (const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction); call && call->getCalledFunction()) {
      size += inlined_size(*call->getCalledFunction(), sizes);
    }
  }
  return sizes[&function] = size;
}

void mark_for_inlining(llvm::Function& function) {
  function.setLinkage(llvm::GlobalValue::InternalLinkage);
  function.removeFnAttr(llvm::Attribute::NoInline);
  function.removeFnAttr(llvm::Attribute::OptimizeNone);
  function.addFnAttr(llvm::Attribute::AlwaysInline);
}

/// This uses LLVM's C interface, whose header is far smaller.
void run_passes(llvm::Module& module, const char* passes) {
  LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
  LLVMErrorRef error = LLVMRunPasses(llvm::wrap(&module), passes, nullptr, options);
  LLVMDisposePassBuilderOptions(options);
  if (error) {
    throw Failure("LLVM refuses its passes: {}", LLVMGetErrorMessage(error));
  }
}

}  // namespace

std::vector<std::string> kernel_names(const llvm::Module& module) {
  std::vector<std::string> names;
  for (const llvm::Function& function : module) {
    if (function.getCallingConv() == llvm::CallingConv::SPIR_KERNEL && !function.isDeclaration()) {
      names.push_back(function.getName().str());
    }
  }
  return names;
}

std::unique_ptr<llvm::Module> flattened(const llvm::Module& module, const std::string& kernel) {
  InlinedSizes sizes;
  if (inlined_size(*module.getFunction(kernel), sizes) > most_instructions) {
    throw InputError("{} and its calls come to more than the limit of {:.0f} instructions", kernel,
                     most_instructions);
  }
  std::unique_ptr<llvm::Module> copy(llvm::unwrap(LLVMCloneModule(llvm::wrap(&module))));
  for (llvm::Function& function : *copy) {
    if (!function.isDeclaration() && function.getName() != kernel) {
      mark_for_inlining(function);
    }
  }
  // Nothing here unrolls, vectorises, hoists or merges branches, since device compilers differ in those.
  run_passes(*copy, "globaldce,always-inline,function(sroa,sccp,early-cse<memssa>,sroa,instsimplify,adce)");
  return copy;
}

}  // namespace wattbench::features
