#pragma once

#include <span>

#include "opencl/npb/harness/host_array.hpp"
#include "opencl/sweep/description/description.hpp"

namespace wattbench::sweep {

/// One argument's values in the host's memory. Both arrays are empty for a local buffer.
struct Values {
  npb::HostArray<std::byte> initial;
  npb::HostArray<std::byte> result;
};

template <typename Value>
std::span<Value> view_as(const npb::HostArray<std::byte>& bytes) {
  return {reinterpret_cast<Value*>(bytes.data()), bytes.size() / sizeof(Value)};
}

/// Every run gets the same values. Throws InputError if memory is short, or a value does not fit its type.
std::vector<Values> make_values(const Description& kernel, const Shape& shape);

/// Throws Failure at the first element that is not what the description expects.
void check_expected(const Description& kernel, const Shape& shape, const std::vector<Values>& values);

/// Throws Failure if the result is wrong. A built-in kernel is checked by an independent method.
void check_result(const Description& kernel, const Shape& shape, const std::vector<Values>& values);

}  // namespace wattbench::sweep
