#pragma once

#include <string>
#include <string_view>

namespace wattbench {

/// Returns the text of one of the project's .cl files, which the build embeds. The path starts below opencl/.
std::string kernel_source(std::string_view path);

}  // namespace wattbench
