#pragma once

#include <future>
#include <map>

#include "opencl/coexec/layer/devices.hpp"
#include "opencl/coexec/layer/registry.hpp"
#include "opencl/coexec/source/outline.hpp"

namespace wattbench::coexec {

/// One build of a program from its source.
struct Program {
  /// Why none of its kernels can leave the program's device. If this is set, the other members may be unset.
  std::string obstacle;
  std::string options;
  std::unique_ptr<const Outline> outline;
  /// The build from which the main device runs chunks. It is null if the program's own build will do.
  Shared<cl_program> for_parts;
  /// The build for each device. Getting one throws the error of a failed build.
  std::vector<std::shared_future<Shared<cl_program>>> on_helpers;
};

struct Function;

/// One of the program's cl_program objects that was created from source.
struct SourceProgram {
  explicit SourceProgram(std::shared_ptr<const Program> built) : build(std::move(built)) {}

  std::shared_ptr<const Program> build;
  std::mutex mutex;
  /// These are kept by name, so that a program that creates a kernel for each launch keeps its history.
  std::map<std::string, std::shared_ptr<Function>> functions;
};

using Programs = Registry<cl_program, SourceProgram>;

}  // namespace wattbench::coexec
