#pragma once

#include <cmath>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace wattbench::sweep {

/// The sizes along each dimension, as OpenCL takes them.
struct Range {
  std::vector<std::uint64_t> global;
  /// Empty where the driver chooses.
  std::vector<std::uint64_t> local;
};

std::string sizes_text(const std::vector<std::uint64_t>& sizes, std::string_view separator);

/// The range that a kernel runs over, which is as long in each of its dimensions.
struct Shape {
  std::uint64_t global = 1;
  /// Zero where the driver chooses.
  std::uint64_t local = 0;
  int dimensions = 1;

  [[nodiscard]] double items() const { return std::pow(static_cast<double>(global), dimensions); }
  [[nodiscard]] double groups() const { return items() / std::pow(static_cast<double>(local), dimensions); }
  /// A global or local size in all the dimensions: "16 x 16".
  [[nodiscard]] std::string text_of(std::uint64_t size) const;
  [[nodiscard]] Range range() const;
};

/// Numbers and names between + - * and /, such as `2 * items + 1`.
class Formula {
 public:
  /// Throws InputError. `i`, an element's index, is a name only where there are elements.
  explicit Formula(std::string_view text, bool has_index = false);

  /// The same with every name but `i` replaced. Throws InputError if it needs a local size and there is none.
  [[nodiscard]] Formula at(const Shape& shape) const;
  /// For the result of `at`.
  [[nodiscard]] double value(std::size_t index = 0) const;

 private:
  enum class Name : std::uint8_t { global, local, items, groups, index, none };
  struct Step {
    char operation = '+';
    Name name = Name::none;
    double number = 0;
  };

  std::vector<Step> steps_;
};

}  // namespace wattbench::sweep
