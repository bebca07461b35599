#include "opencl/map/features/evaluation/built_ins.hpp"

#include <array>
#include <charconv>
#include <string>

namespace wattbench::features {
namespace {

struct Family {
  CallKind kind;
  /// The names are separated by spaces. A star at the end of one matches any suffix.
  std::string_view names;
};

/// The first family that matches decides.
constexpr std::array families{
    Family{CallKind::free,
           "get_* mem_fence read_mem_fence write_mem_fence atomic_work_item_fence atomic_init prefetch "
           "shuffle shuffle2 printf to_global to_local to_private __* llvm.*"},
    Family{CallKind::barrier, "barrier work_group_* sub_group_barrier wait_group_events"},
    Family{CallKind::atomic, "atomic_* atom_*"},
    Family{CallKind::vector_load, "vload*"},
    Family{CallKind::vector_store, "vstore*"},
    Family{CallKind::image_read, "read_image*"},
    Family{CallKind::image_write, "write_image*"},
    Family{CallKind::group_copy, "async_work_group_*"},
    Family{CallKind::conversion, "convert_*"},
    Family{CallKind::two_operations, "mad mad24 mad_hi mad_sat fma dot clamp"},
    Family{CallKind::division, "native_divide native_recip half_divide half_recip fmod remainder remquo"},
    Family{CallKind::special_function,
           "native_* half_* acos* asin* atan* cos* sin* tan* exp* log log2 log10 log1p pow* rootn sqrt rsqrt "
           "cbrt hypot erf* lgamma* tgamma length distance normalize fast_*"}};

bool has_member(std::string_view names, std::string_view name) {
  while (!names.empty()) {
    const std::string_view member = names.substr(0, names.find(' '));
    if (member.ends_with('*') ? name.starts_with(member.substr(0, member.size() - 1)) : name == member) {
      return true;
    }
    names.remove_prefix(std::min(names.size(), member.size() + 1));
  }
  return false;
}

}  // namespace

std::string_view plain_name(std::string_view mangled) {
  if (!mangled.starts_with("_Z")) {
    return mangled;
  }
  std::size_t length = 0;
  const char* start = std::from_chars(mangled.begin() + 2, mangled.end(), length).ptr;
  return std::string_view(start, mangled.end()).substr(0, length);
}

CallKind kind_of_call(std::string_view plain) {
  for (const Family& family : families) {
    if (has_member(family.names, plain)) {
      return family.kind;
    }
  }
  return CallKind::one_operation;
}

bool takes_unsigned(std::string_view mangled) {
  // These are the Itanium ABI's letters for uchar, ushort, uint and ulong.
  return std::string_view(plain_name(mangled).end(), mangled.end()).find_first_of("htjm") == 0;
}

}  // namespace wattbench::features
