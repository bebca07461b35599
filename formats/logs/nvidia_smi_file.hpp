#pragma once

#include "domain/meter/reading.hpp"
#include "formats/tables/csv_file.hpp"

// What `nvidia-smi --query-gpu=timestamp,power.draw,... --format=csv` prints.
namespace wattbench {

bool is_nvidia_smi_file(const CsvFile& file);

/// With several GPUs, the rows of one query make one frame, and a channel's name starts with its GPU's:
/// gpu1/.
ReadingsSummary read_nvidia_smi_file(CsvFile& file, const ReadingsVisitor& visitor);

}  // namespace wattbench
