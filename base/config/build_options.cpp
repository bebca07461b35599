#include "base/config/build_options.hpp"

#include "base/text/error.hpp"

namespace wattbench {

bool is_built_with_opencl() { return WATTBENCH_OPENCL != 0; }

void require_opencl(std::string_view what) {
  if (!is_built_with_opencl()) {
    throw InputError(
        "{} is not available, because wattbench was built with WATTBENCH_OPENCL=OFF; build it with that "
        "option on, as scripts/build does",
        what);
  }
}

}  // namespace wattbench
