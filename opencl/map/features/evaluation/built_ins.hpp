#pragma once

#include <cstdint>
#include <string_view>

// Classifies OpenCL C's built-in functions by their cost.
namespace wattbench::features {

enum class CallKind : std::uint8_t {
  /// Queries, fences and shuffles cost nothing.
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

/// Removes the mangling from a name, so that "_Z3sinf" gives "sin".
std::string_view plain_name(std::string_view mangled);

CallKind kind_of_call(std::string_view plain);

/// Whether the function's first parameter is unsigned.
bool takes_unsigned(std::string_view mangled);

}  // namespace wattbench::features
