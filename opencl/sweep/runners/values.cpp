#include "opencl/sweep/runners/values.hpp"

#include <algorithm>
#include <limits>
#include <random>
#include <variant>

namespace wattbench::sweep {
namespace {

/// Calls `action` with a zero of that type.
template <typename Action>
auto with_type(Type type, Action action) {
  using Number = std::variant<std::int8_t, std::uint8_t, std::int16_t, std::uint16_t, std::int32_t,
                              std::uint32_t, std::int64_t, std::uint64_t, float, double>;
  constexpr std::array<Number, 10> zeros{std::int8_t{},  std::uint8_t{},  std::int16_t{}, std::uint16_t{},
                                         std::int32_t{}, std::uint32_t{}, std::int64_t{}, std::uint64_t{},
                                         float{},        double{}};
  return std::visit(action, zeros.at(static_cast<std::size_t>(type)));
}

/// Conversion to an integer type drops the fraction, as in C.
template <typename Value>
Value converted(double number, std::size_t argument_index) {
  using Limits = std::numeric_limits<Value>;
  const bool fits =
      number >= static_cast<double>(Limits::lowest()) && number < static_cast<double>(Limits::max()) + 1;
  if (!fits) {
    throw InputError("{} does not fit the type of argument {}", number, argument_index + 1);
  }
  return static_cast<Value>(number);
}

/// Reals lie in [0, 1), and integers are indexes into their own buffer.
template <typename Value>
void fill_randomly(std::span<Value> values, std::size_t seed) {
  std::mt19937_64 random(seed);
  for (Value& value : values) {
    if constexpr (constexpr int digits = std::numeric_limits<Value>::digits;
                  std::is_floating_point_v<Value>) {
      value = static_cast<Value>(random() >> (64 - digits)) / static_cast<Value>(std::uint64_t{1} << digits);
    } else {
      value = static_cast<Value>((random() >> (64 - digits)) % values.size());
    }
  }
}

template <typename Value>
void fill(std::span<Value> values, const Argument& argument, std::size_t argument_index, const Shape& shape) {
  if (!argument.value) {
    fill_randomly(values, argument_index);
    return;
  }
  const Formula::Bound formula = argument.value->at(shape);
  for (std::size_t element = 0; element < values.size(); ++element) {
    values[element] = converted<Value>(formula.value(element), argument_index);
  }
}

template <typename Value>
void compare(std::span<Value> values, const Argument& argument, std::size_t argument_index,
             const Shape& shape) {
  constexpr double default_for_reals = sizeof(Value) == sizeof(float) ? 1e-5 : 1e-12;
  const double tolerance = argument.tolerance.value_or(std::is_integral_v<Value> ? 0 : default_for_reals);
  const Formula::Bound formula = argument.expected->at(shape);
  for (std::size_t element = 0; element < values.size(); ++element) {
    const auto expected = static_cast<double>(converted<Value>(formula.value(element), argument_index));
    const auto found = static_cast<double>(values[element]);
    if (const bool is_right = std::abs(found - expected) <= tolerance * std::abs(expected); !is_right) {
      throw Failure("wrong result: element {} of argument {} is {:.15g}, where {:.15g} is expected", element,
                    argument_index + 1, found, expected);
    }
  }
}

bool has_initial(const Argument& argument) { return !argument.buffer || argument.is_sent(); }

void require_memory(const Description& kernel, const Shape& shape) {
  double total = 0;
  for (const Argument& argument : kernel.arguments) {
    total += (has_initial(argument) ? bytes_of(argument, shape) : 0) +
             (argument.is_fetched() ? bytes_of(argument, shape) : 0);
  }
  npb::require_host_memory(total);
}

}  // namespace

std::vector<Values> make_values(const Description& kernel, const Shape& shape) {
  require_memory(kernel, shape);
  std::vector<Values> all(kernel.arguments.size());
  for (std::size_t argument_index = 0; argument_index < all.size(); ++argument_index) {
    const Argument& argument = kernel.arguments[argument_index];
    const auto allocate = [&] {
      return npb::HostArray<std::byte>(static_cast<std::size_t>(bytes_of(argument, shape)));
    };
    if (argument.is_fetched()) {
      all[argument_index].result = allocate();
    }
    if (has_initial(argument)) {
      all[argument_index].initial = allocate();
      with_type(argument.type, [&](auto zero) {
        fill(view_as<decltype(zero)>(all[argument_index].initial), argument, argument_index, shape);
      });
    }
  }
  return all;
}

void check_expected(const Description& kernel, const Shape& shape, const std::vector<Values>& values) {
  for (std::size_t argument_index = 0; argument_index < values.size(); ++argument_index) {
    if (const Argument& argument = kernel.arguments[argument_index]; argument.expected) {
      with_type(argument.type, [&](auto zero) {
        compare(view_as<decltype(zero)>(values[argument_index].result), argument, argument_index, shape);
      });
    }
  }
}

}  // namespace wattbench::sweep
