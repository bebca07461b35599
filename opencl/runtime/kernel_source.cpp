#include "opencl/runtime/kernel_source.hpp"

#include <map>

namespace wattbench {

std::string kernel_source(std::string_view path) {
  static const std::map<std::string_view, std::string_view> sources{
#include "opencl/kernel_sources.inc"
  };
  return std::string(sources.at(path));
}

}  // namespace wattbench
