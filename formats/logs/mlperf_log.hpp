#pragma once

#include "formats/logs/phases_file.hpp"

// MLPerf's mlperf_log_detail.txt, as a phases file.
namespace wattbench {

bool is_mlperf_log(const InputFile& file);

/// A phase called "run" from each power_begin to its power_end.
PhasesFile read_mlperf_log(InputFile& file, std::optional<std::chrono::minutes> zone);

}  // namespace wattbench
