#include <algorithm>

#include "opencl/sweep/runners/device_runner.hpp"

namespace wattbench::sweep {
namespace {

/// Bypasses the program cache, which would miss a change in an included file. A cached binary would also lose
/// the types of the arguments.
cl::Program build_uncached(const cl::Context& context, const cl::Device& device, const Description& kernel,
                           const Shape& shape) {
  // Drivers do not agree on how to quote a folder with spaces in its name.
  const std::filesystem::path before = std::filesystem::current_path();
  std::filesystem::current_path((before / kernel.source_file).parent_path());
  const std::string options = fmt::format(
      "-cl-kernel-arg-info -I. {} {}",
      shape.local == automatic_local ? "" : fmt::format("-DLOCAL_SIZE={}", shape.local), kernel.options);
  std::string name = printable(kernel.source_file.filename());
  std::erase_if(name, [](char letter) { return letter == '"' || letter == '\\'; });
  cl::Program program(context, fmt::format("#line 1 \"{}\"\n{}", name, kernel.source));
  program.build(device, options.c_str());
  std::filesystem::current_path(before);
  return program;
}

cl::Program build_program(const cl::Context& context, const cl::Device& device, const Description& kernel,
                          const Shape& shape) {
  try {
    return kernel.built_in ? build_cached(context, device, kernel.source, kernel.options)
                           : build_uncached(context, device, kernel, shape);
  } catch (const cl::BuildError& error) {
    const std::string log = error.getBuildLog().empty() ? "" : error.getBuildLog().front().second;
    const std::vector<std::string> lines = split(trim(log), '\n');
    const auto first = std::ranges::find_if(
        lines, [](const std::string& line) { return line.find("error") != std::string::npos; });
    throw InputError(
        "the compiler's log:\n{}\nthe kernel does not build: {}", trim(log),
        first == lines.end() ? fmt::format("{} (OpenCL error {})", lines.front(), error.err()) : *first);
  }
}

/// A scalar in place of a buffer can crash a driver, and an int in place of a float gives wrong results.
void check_argument(const cl::Kernel& built, cl_uint index, const Argument& argument) {
  const std::map<cl_kernel_arg_address_qualifier, std::string> kinds{
      {CL_KERNEL_ARG_ADDRESS_GLOBAL, "a buffer"},
      {CL_KERNEL_ARG_ADDRESS_CONSTANT, "a buffer"},
      {CL_KERNEL_ARG_ADDRESS_LOCAL, "a local buffer"},
      {CL_KERNEL_ARG_ADDRESS_PRIVATE, "a number"}};
  const auto refuse = [&](const std::string& declared, const std::string& described) {
    throw InputError("argument {} ({}) is {} in the source, and {} in the description", index + 1,
                     built.getArgInfo<CL_KERNEL_ARG_NAME>(index), declared, described);
  };
  const std::string& kind = kinds.at(built.getArgInfo<CL_KERNEL_ARG_ADDRESS_QUALIFIER>(index));
  const char* buffer_kind = argument.buffer == Buffer::local ? "a local buffer" : "a buffer";
  if (const std::string described = argument.buffer ? buffer_kind : "a number"; kind != described) {
    refuse(kind, described);
  }
  // A buffer of vectors is described by its element type. A typedef cannot be resolved, so it is accepted.
  const std::string declared = built.getArgInfo<CL_KERNEL_ARG_TYPE_NAME>(index);
  const std::string element = declared.substr(0, declared.find_first_of("0123456789* "));
  const auto names = names_of(Type{});
  const std::string described = names.at(static_cast<std::size_t>(argument.type));
  if (std::ranges::count(names, element) > 0 && element != described) {
    refuse(declared, described);
  }
}

}  // namespace

cl::Kernel build_kernel(const cl::Context& context, const cl::Device& device, const Description& kernel,
                        const Shape& shape) {
  if (std::ranges::count(kernel.arguments, Type::f64, &Argument::type) > 0 &&
      device.getInfo<CL_DEVICE_EXTENSIONS>().find("cl_khr_fp64") == std::string::npos) {
    throw InputError("{} has no double precision (cl_khr_fp64){}", device.getInfo<CL_DEVICE_NAME>(),
                     kernel.built_in ? "; use --precision single" : "");
  }
  const cl::Program program = build_program(context, device, kernel, shape);
  if (kernel.built_in) {
    return {program, kernel.function.c_str()};
  }
  const std::vector<std::string> functions = split(program.getInfo<CL_PROGRAM_KERNEL_NAMES>(), ';');
  if (std::ranges::count(functions, kernel.function) == 0) {
    throw InputError("the source has no kernel {}; set `kernel` in the description to one that it has: {}",
                     quote(kernel.function), join(functions).empty() ? "none" : join(functions));
  }
  cl::Kernel built(program, kernel.function.c_str());
  const cl_uint count = built.getInfo<CL_KERNEL_NUM_ARGS>();
  if (count != kernel.arguments.size()) {
    throw InputError("{} takes {}, and the description has {}", kernel.function, count_of(count, "argument"),
                     kernel.arguments.size());
  }
  for (cl_uint index = 0; index < count; ++index) {
    check_argument(built, index, kernel.arguments[index]);
  }
  return built;
}

}  // namespace wattbench::sweep
