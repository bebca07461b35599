// This is the only file that includes Clang's headers, which are very slow to compile.
#include <clang/Basic/SourceManager.h>
#include <clang/CodeGen/CodeGenAction.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/CommandLine.h>

#include "base/text/error.hpp"
#include "base/text/text.hpp"
#include "opencl/map/features/stages.hpp"

namespace wattbench::features {
namespace {

using Words = std::vector<std::string>;

Words words_of(const std::string& options) {
  llvm::BumpPtrAllocator memory;
  llvm::StringSaver saver(memory);
  llvm::SmallVector<const char*> words;
  llvm::cl::TokenizeGNUCommandLine(options, saver, words);
  return {words.begin(), words.end()};
}

/// Keeps the options that change the meaning of the source. The others only tune one vendor's compiler.
Words meaningful_options(const KernelLaunch& launch) {
  const Words given = words_of(launch.build_options);
  Words kept;
  bool follows_ignored = false;
  for (auto word = given.begin(); word != given.end(); ++word) {
    const bool may_be_value = std::exchange(follows_ignored, false);
    const std::string flag = *word == "-include" ? *word : word->substr(0, 2);
    if (flag == "-D" || flag == "-U" || flag == "-I" || flag == "-include") {
      if (*word == flag && word + 1 == given.end()) {
        throw InputError("the build option {} needs a value after it", flag);
      }
      const std::string value = *word == flag ? *++word : word->substr(2);
      if (flag == "-I") {
        kept.insert(kept.end(), {flag, launch.file.parent_path() / value});
      }
      kept.insert(kept.end(), {flag, value});
    } else if (word->starts_with("-cl-std=") || *word == "-cl-single-precision-constant") {
      kept.push_back(*word);
    } else if (*word == "-cl-fast-relaxed-math") {
      kept.emplace_back("-D__FAST_RELAXED_MATH__");
    } else if (word->starts_with('-')) {
      follows_ignored = true;
    } else if (!may_be_value) {
      throw InputError("the build option {} does not start with a dash; a macro is -DNAME=VALUE",
                       quote(*word));
    }
  }
  return kept;
}

Words command_line(const KernelLaunch& launch, const std::filesystem::path& file) {
  // This is -O1 without its passes, because -O0 drops the bodies of inline functions.
  Words words = words_of(
      "-triple spir64-unknown-unknown -x cl -cl-std=CL1.2 -finclude-default-header -fdeclare-opencl-builtins "
      "-O1 -disable-llvm-passes -disable-lifetime-markers -ffp-contract=off -cl-kernel-arg-info "
      "-D__OPENCL_VERSION__=300 -D__IMAGE_SUPPORT__=1 -w -ferror-limit 10 -nostdsysteminc");
  words.insert(words.end(), {"-internal-isystem", CLANG_RESOURCES "/include", "-I", file.parent_path()});
  const Words options = meaningful_options(launch);
  words.insert(words.end(), options.begin(), options.end());
  words.push_back(file);
  return words;
}

}  // namespace

std::unique_ptr<llvm::Module> compile(const KernelLaunch& launch, llvm::LLVMContext& context) {
  // A name that starts with a dash must not be mistaken for an option.
  const std::filesystem::path file = "." / launch.file;
  const Words words = command_line(launch, file);
  std::vector<const char*> arguments;
  std::ranges::transform(words, std::back_inserter(arguments), &std::string::c_str);

  std::string log;
  llvm::raw_string_ostream log_stream(log);
  clang::CompilerInstance compiler;
  clang::TextDiagnosticPrinter printer(log_stream, &compiler.getDiagnosticOpts());
  compiler.setVerboseOutputStream(log_stream);
  compiler.createDiagnostics(&printer, false);
  std::unique_ptr<llvm::Module> module;
  if (clang::CompilerInvocation::CreateFromArgs(compiler.getInvocation(), arguments,
                                                compiler.getDiagnostics())) {
    // The diagnostics are created again, now that their options have been read.
    compiler.createDiagnostics(&printer, false);
    compiler.getPreprocessorOpts().addRemappedFile(
        file.string(), llvm::MemoryBuffer::getMemBufferCopy(launch.source, file.string()).release());
    clang::EmitLLVMOnlyAction action(&context);
    module = compiler.ExecuteAction(action) ? action.takeModule() : nullptr;
  }
  if (!module) {
    throw InputError("{} does not compile:\n{}", launch.file.string(), trim(log));
  }
  return module;
}

}  // namespace wattbench::features
