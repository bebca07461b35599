#pragma once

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
  /// Nothing for a number.
  std::optional<Buffer> buffer;
  Formula count{"1"};
  /// The number, or each element of what is sent. Otherwise they are random.
  std::optional<Formula> value;
  /// Each element of what is fetched.
  std::optional<Formula> expected;
  /// Relative.
  std::optional<double> tolerance;

  [[nodiscard]] bool is_sent() const { return buffer == Buffer::in || buffer == Buffer::inout; }
  [[nodiscard]] bool is_fetched() const { return buffer == Buffer::out || buffer == Buffer::inout; }
  [[nodiscard]] bool is_overwritten() const { return buffer == Buffer::inout; }
};

/// All that is needed to run a kernel at any size.
struct Description {
  /// Those alone run without OpenCL too.
  std::optional<BuiltIn> built_in;
  std::string function;
  std::string source;
  /// Empty for a kernel of our own.
  std::filesystem::path source_file;
  std::string options;
  int dimensions = 1;
  std::vector<Argument> arguments;
  std::optional<Formula> operations;
  std::string unit = "op";
  /// For a sweep that names none.
  std::vector<std::uint64_t> global_sizes;
  std::vector<std::uint64_t> local_sizes{automatic_local};
};

/// As a double, since a size that was asked for can be past any integer. Throws InputError for a bad count.
double bytes_of(const Argument& argument, const Shape& shape);

/// A .cl file's text. Throws InputError.
std::string read_source(const std::filesystem::path& file);

/// From a .toml file, or from the one beside a .cl file. Throws InputError.
Description read_description(const std::filesystem::path& file);

}  // namespace wattbench::sweep
