#include "opencl/sweep/description/built_in.hpp"

#include "opencl/runtime/kernel_source.hpp"

namespace wattbench::sweep {
namespace {

constexpr std::uint64_t kibi = 1024;
constexpr std::uint64_t mebi = kibi * kibi;

/// Describes one output array, followed by `inputs` arrays of random values.
std::vector<Argument> arrays_of(Type real, const std::string& count, std::size_t inputs) {
  std::vector<Argument> arrays(1 + inputs, Argument{real, Buffer::in, Formula(count)});
  arrays.front().buffer = Buffer::out;
  return arrays;
}

Description basics_of(BuiltIn which, Type real) {
  if (which == BuiltIn::integrate) {
    return {.arguments = arrays_of(real, "items", 0),
            .operations = Formula(fmt::format("{} * items", strips_per_item)),
            .unit = "strip",
            .global_sizes = {64, 256, kibi, 4 * kibi, 64 * kibi, mebi},
            .local_sizes = {64}};
  }
  if (which == BuiltIn::matmul) {
    return {.dimensions = 2,
            .arguments = arrays_of(
                real, fmt::format("{0} * {0} * items + {0} * {1} * global", block_side, row_padding), 2),
            .operations = Formula(fmt::format("2 * {0} * {0} * {0} * items * global", block_side)),
            .unit = "FLOP",
            .global_sizes = {8, 16, 32, 64, 128, 256},
            .local_sizes = {8}};
  }
  return {.arguments = arrays_of(real, "items", 2),
          .operations = Formula(fmt::format("3 * {} * items", real == Type::f64 ? 8 : 4)),
          .unit = "B",
          .global_sizes = {kibi, 16 * kibi, 256 * kibi, 4 * mebi, 32 * mebi},
          .local_sizes = {256}};
}

Description describe_built_in(BuiltIn which, Precision precision) {
  const bool is_double = precision == Precision::fp64;
  Description kernel = basics_of(which, is_double ? Type::f64 : Type::f32);
  kernel.built_in = which;
  kernel.function = names_of(which).at(static_cast<std::size_t>(which));
  kernel.source = kernel_source("sweep/description/" + kernel.function + ".cl");
  kernel.options = fmt::format("-Dreal={0} -Dreal8={0}8 -DSTRIPS={1} -DPADDING={2} -DFACTOR={3}",
                               is_double ? "double" : "float", strips_per_item, row_padding, stream_factor);
  return kernel;
}

}  // namespace

Description describe(const std::string& kernel, Precision precision) {
  const auto names = names_of(BuiltIn{});
  for (const char* name : names) {
    if (equal_ignoring_case(kernel, name)) {
      return describe_built_in(parse_word<BuiltIn>(name), precision);
    }
  }
  if (std::error_code error; !std::filesystem::is_regular_file(kernel, error)) {
    throw InputError("{} is neither a file nor one of the built-in kernels: {}", quote(kernel),
                     join({names.begin(), names.end()}));
  }
  return read_description(kernel);
}

std::string problem_of(const Description& kernel, std::uint64_t global) {
  if (kernel.built_in == BuiltIn::integrate) {
    return fmt::format("{} strips", global * strips_per_item);
  }
  if (kernel.built_in == BuiltIn::matmul) {
    return fmt::format("matrices of {0} x {0}", global * block_side);
  }
  return fmt::format(fmt::runtime(kernel.built_in ? "arrays of {}" : "{} items"),
                     Shape{.dimensions = kernel.dimensions}.text_of(global));
}

}  // namespace wattbench::sweep
