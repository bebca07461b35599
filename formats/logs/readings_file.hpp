#pragma once

#include "domain/meter/reading.hpp"
#include "formats/tables/csv_file.hpp"

// The readers of other programs' tables of readings. Each throws InputError for a file that it cannot read.
namespace wattbench {

/// Reads SPEC PTDaemon's log, which MLPerf keeps as spl.txt. Each row is Time,DATE,Watts,N,Volts,N and so on.
/// Placeholders such as -1 are counted and left out.
ReadingsSummary read_ptdaemon_file(CsvFile& file, const ReadingsVisitor& visitor);
bool is_ptdaemon_file(const CsvFile& file);

/// Reads the output of `nvidia-smi --query-gpu=timestamp,power.draw,... --format=csv`. With several GPUs, the
/// rows of one query make one frame, and a channel's name starts with its GPU's, as in gpu1/.
ReadingsSummary read_nvidia_smi_file(CsvFile& file, const ReadingsVisitor& visitor);
bool is_nvidia_smi_file(const CsvFile& file);

/// Reads any other table with a time column, making a frame of each row. Title rows and columns of words are
/// skipped. If there is no heading, the channels are called 1, 2 and so on.
ReadingsSummary read_readings_file(CsvFile& file, const ReadingsVisitor& visitor);

}  // namespace wattbench
