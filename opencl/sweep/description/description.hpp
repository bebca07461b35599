#pragma once

#include <algorithm>
#include <filesystem>
#include <optional>

#include "opencl/sweep/description/formula.hpp"
#include "opencl/sweep/description/request.hpp"

namespace wattbench::sweep {

enum class Type : std::uint8_t { i8, u8, i16, u16, i32, u32, i64, u64, f32, f64 };
/// `in` and `inout` are sent before each execution, and `out` and `inout` are fetched after it.
enum class Buffer : std::uint8_t { in, out, inout, local };
enum class BuiltIn : std::uint8_t { integrate, matmul, stream };

constexpr auto names_of(Type /*tag*/) {
  return std::array{"char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "float", "double"};
}
constexpr auto names_of(Buffer /*tag*/) { return std::array{"in", "out", "inout", "local"}; }
constexpr auto names_of(BuiltIn /*tag*/) { return std::array{"integrate", "matmul", "stream"}; }

struct Argument {
  Type type = Type::f32;
  /// This is empty for a scalar argument.
  std::optional<Buffer> buffer;
  Formula count{"1"};
  /// The value of a scalar, or of each element that is sent. Without it, the elements are random.
  std::optional<Formula> value;
  /// The expected value of each element that is fetched.
  std::optional<Formula> expected;
  /// The relative tolerance for `expected`.
  std::optional<double> tolerance;

  [[nodiscard]] bool is_sent() const { return buffer == Buffer::in || buffer == Buffer::inout; }
  [[nodiscard]] bool is_fetched() const { return buffer == Buffer::out || buffer == Buffer::inout; }
  [[nodiscard]] bool is_overwritten() const { return buffer == Buffer::inout; }
};

/// Everything that is needed to run a kernel at any size.
struct Description {
  /// Only the built-in kernels can also run without OpenCL.
  std::optional<BuiltIn> built_in;
  std::string function;
  std::string source;
  /// This is empty for wattbench's own kernels.
  std::filesystem::path source_file;
  std::string options;
  int dimensions = 1;
  std::vector<Argument> arguments;
  std::optional<Formula> operations;
  std::string unit = "op";
  /// The sizes to sweep if the command line gives none.
  std::vector<std::uint64_t> global_sizes;
  std::vector<std::uint64_t> local_sizes{automatic_local};

  [[nodiscard]] bool is_checked() const {
    return built_in ||
           std::ranges::any_of(arguments, [](const Argument& each) { return each.expected.has_value(); });
  }
};

/// Returns a double, since a requested size can exceed any integer. Throws InputError for a bad count.
double bytes_of(const Argument& argument, const Shape& shape);

/// Reads a .cl file. Throws InputError.
std::string read_source(const std::filesystem::path& file);

/// Reads a .toml file, or the .toml file beside a .cl file. Throws InputError.
Description read_description(const std::filesystem::path& file);

}  // namespace wattbench::sweep
