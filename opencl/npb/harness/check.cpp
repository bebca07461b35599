#include "opencl/npb/harness/check.hpp"

#include <fmt/core.h>

namespace wattbench::npb {

std::optional<std::string> first_failure(const std::vector<Check>& checks) {
  const auto failed = std::ranges::find_if_not(checks, &Check::passes);
  if (failed == checks.end()) {
    return std::nullopt;
  }
  return fmt::format("verification failed: \"{}\" is {}, and should be {}", failed->name, failed->value,
                     failed->official);
}

}  // namespace wattbench::npb
