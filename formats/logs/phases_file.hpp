#pragma once

#include <vector>

#include "domain/campaign/phase.hpp"
#include "formats/tables/csv_file.hpp"

namespace wattbench {

struct PhasesFile {
  std::vector<Phase> phases;
  bool lacks_zone = false;
};

/// Reads a table with the columns start_s, end_s, condition and block, in any order. Conditions are the same
/// if they differ only in letter case, the spelling of accents, spacing or the order of their loads.
PhasesFile read_phases_file(CsvFile& file, const std::string& baseline);

/// Reads MLPerf's mlperf_log_detail.txt, making a phase called "run" from each power_begin to its power_end.
PhasesFile read_mlperf_log(InputFile& file, std::optional<TimeZone> zone);
bool is_mlperf_log(const InputFile& file);

}  // namespace wattbench
