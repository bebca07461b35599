#pragma once

#include <functional>
#include <string>

namespace wattbench {

/// Tells the user something while work goes on: standard error in the CLI, the journal in the service.
using Notice = std::function<void(const std::string&)>;

}  // namespace wattbench
