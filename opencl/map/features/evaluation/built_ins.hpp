#pragma once

#include <cstdint>
#include <string_view>

// OpenCL C's built-in functions, by what they cost.
namespace wattbench::features {

enum class CallKind : std::uint8_t {
  /// Asks, fences or rearranges.
  free,
  one_operation,
  two_operations,
  conversion,
  division,
  special_function,
  barrier,
  atomic,
  vector_load,
  vector_store,
  image_read,
  image_write,
  group_copy
};

/// "_Z3sinf" gives "sin".
std::string_view plain_name(std::string_view mangled);

CallKind kind_of_call(std::string_view plain);

/// From the type of its first parameter.
bool takes_unsigned(std::string_view mangled);

}  // namespace wattbench::features
