#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <vector>

namespace wattbench::npb {

/// A computed value beside the official one.
struct Check {
  std::string name;
  double value = 0;
  double official = 0;
  /// Relative. Zero asks for the exact value.
  double tolerance = 0;
  /// For a part of a complex number, the error of the whole.
  std::optional<double> joint_error;

  [[nodiscard]] double error() const {
    return joint_error.value_or(std::abs(value - official) / (official == 0 ? 1 : std::abs(official)));
  }
  /// A NaN fails.
  [[nodiscard]] bool passes() const { return error() <= tolerance; }
};

inline bool all_pass(const std::vector<Check>& checks) {
  return !checks.empty() && std::ranges::all_of(checks, &Check::passes);
}

/// "verification failed: ...", or nothing if every check passes.
std::optional<std::string> first_failure(const std::vector<Check>& checks);

}  // namespace wattbench::npb
