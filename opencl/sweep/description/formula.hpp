#pragma once

#include <cmath>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace wattbench::sweep {

/// The sizes along each dimension, as OpenCL takes them.
struct Range {
  std::vector<std::uint64_t> global;
  /// This is empty if the driver chooses the local size.
  std::vector<std::uint64_t> local;
};

std::string sizes_text(const std::vector<std::uint64_t>& sizes, std::string_view separator);

/// The range that a kernel runs over, which has the same size in every dimension.
struct Shape {
  std::uint64_t global = 1;
  /// This is zero if the driver chooses the local size.
  std::uint64_t local = 0;
  int dimensions = 1;

  [[nodiscard]] double items() const { return std::pow(static_cast<double>(global), dimensions); }
  [[nodiscard]] double groups() const { return items() / std::pow(static_cast<double>(local), dimensions); }
  /// Formats a global or local size for all the dimensions, as in "16 x 16".
  [[nodiscard]] std::string text_of(std::uint64_t size) const;
  [[nodiscard]] Range range() const;
};

/// An arithmetic expression from a kernel's description, such as `2 * items + 1`.
class Formula {
 public:
  /// A formula whose sizes are known. Only one thread may use it and its copies.
  struct Bound {
    std::function<double(std::size_t)> evaluate;

    [[nodiscard]] double value(std::size_t index = 0) const { return evaluate(index); }
  };

  /// Throws InputError if the text is not a formula. `has_index` allows the name `i`, an element's index.
  explicit Formula(std::string_view text, bool has_index = false);

  /// Throws InputError if the formula needs a local size and the shape leaves that to the driver.
  [[nodiscard]] Bound at(const Shape& shape) const;

 private:
  std::string text_;
};

}  // namespace wattbench::sweep
