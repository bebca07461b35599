#pragma once

#include <vector>

#include "domain/campaign/phase.hpp"
#include "formats/tables/csv_file.hpp"

namespace wattbench {

struct PhasesFile {
  std::vector<Phase> phases;
  bool lacks_zone = false;
};

/// The columns start_s, end_s, condition and block, in any order. Conditions that differ only in letter case,
/// the spelling of accents, spacing or the order of their loads are one; the baseline keeps the spelling
/// given here.
PhasesFile read_phases_file(CsvFile& file, const std::string& baseline);

}  // namespace wattbench
