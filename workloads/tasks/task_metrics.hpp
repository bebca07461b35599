#pragma once

#include <filesystem>
#include <vector>

#include "domain/campaign/phase.hpp"

namespace wattbench {

/// A measured program may write lines of `NAME VALUE [UNIT]` to the file that this variable names.
constexpr const char* metrics_variable = "WATTBENCH_METRICS";

/// Reads the file, if there is one, and removes it. Throws TaskFailure.
std::vector<Metric> take_metrics(const std::filesystem::path& file);

}  // namespace wattbench
