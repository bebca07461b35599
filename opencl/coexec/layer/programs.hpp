#pragma once

#include <future>
#include <map>

#include "opencl/coexec/layer/devices.hpp"
#include "opencl/coexec/layer/registry.hpp"
#include "opencl/coexec/source/outline.hpp"

namespace wattbench::coexec {

/// One build of a program from its source.
struct Program {
  /// Why none of its kernels can leave the program's device, if so. The rest is then not set.
  std::string obstacle;
  std::string options;
  std::unique_ptr<const Outline> outline;
  /// What the program's own device runs parts of a launch from. Null if its own build will do.
  Shared<cl_program> for_parts;
  /// By device. Getting one throws what its build threw.
  std::vector<std::shared_future<Shared<cl_program>>> on_helpers;
};

struct Function;

/// One of the program's objects that was made from source.
struct SourceProgram {
  explicit SourceProgram(std::shared_ptr<const Program> built) : build(std::move(built)) {}

  std::shared_ptr<const Program> build;
  std::mutex mutex;
  /// By name, so that a program that makes a kernel for each launch keeps its history.
  std::map<std::string, std::shared_ptr<Function>> functions;
};

using Programs = Registry<cl_program, SourceProgram>;

}  // namespace wattbench::coexec
