// wattbench-features holds Clang and LLVM, which are too large to be part of every installation.
#include <llvm/IR/Module.h>

#include <fstream>
#include <iostream>

#include "base/os/output_file.hpp"
#include "base/text/error.hpp"
#include "base/text/text.hpp"
#include "opencl/map/features/stages.hpp"
#include "opencl/map/model/kernel_features.hpp"

namespace wattbench::features {
namespace {

/// A compiled source. It is kept from one launch to the next, because many launches share a source.
struct Program {
  explicit Program(const KernelLaunch& launch) : origin(launch), module(compile(launch, context)) {}

  [[nodiscard]] bool serves(const KernelLaunch& launch) const {
    return launch.source == origin.source && launch.file == origin.file &&
           launch.build_options == origin.build_options;
  }

  KernelLaunch origin;
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> module;
};

std::string chosen_kernel(const KernelLaunch& launch, const std::vector<std::string>& kernels) {
  const std::string file = launch.file.string();
  if (kernels.empty()) {
    throw InputError("{} defines no kernel; a kernel starts with `kernel void`", file);
  }
  if (launch.kernel.empty() && kernels.size() > 1) {
    throw InputError("{} has several kernels; choose one with --kernel: {}", file, join(kernels));
  }
  if (!launch.kernel.empty() && std::ranges::count(kernels, launch.kernel) == 0) {
    throw InputError("{} has no kernel {}; it has {}", file, quote(launch.kernel), join(kernels));
  }
  return launch.kernel.empty() ? kernels.front() : launch.kernel;
}

FeatureReply reply_to(const KernelLaunch& launch, std::optional<Program>& program) {
  FeatureReply reply;
  try {
    if (!program || !program->serves(launch)) {
      program.emplace(launch);
    }
    reply.kernels = kernel_names(*program->module);
    const std::string kernel = chosen_kernel(launch, reply.kernels);
    const auto module = flattened(*program->module, kernel);
    reply.features = {kernel, feature_values(counts_of(*module->getFunction(kernel), launch), launch)};
  } catch (const InputError& error) {
    reply.refusal = error.what();
  }
  return reply;
}

int answer_all(const std::string& argument) {
  if (argument == "--version") {
    std::cout << "wattbench-features " WATTBENCH_VERSION "\n";
    return EXIT_SUCCESS;
  }
  std::ifstream requests(argument);
  if (!requests || argument.ends_with(".cl")) {
    std::cerr << "wattbench runs this program; use it through: wattbench map features KERNEL.cl\n";
    return 2;
  }
  std::optional<Program> program;
  for (std::string line; std::getline(requests, line);) {
    std::cout << line_of(reply_to(parse_launch_line(line), program)) << std::flush;
  }
  return EXIT_SUCCESS;
}

}  // namespace
}  // namespace wattbench::features

/// The only argument is a file of launches.
int main(int argc, char** argv) {
  try {
    const int status = wattbench::features::answer_all(argc == 2 ? argv[1] : "");
    wattbench::flush_standard_output();
    return status;
  } catch (const std::exception& error) {
    std::cerr << "wattbench-features: " << error.what() << '\n';
    return EXIT_FAILURE;
  }
}
