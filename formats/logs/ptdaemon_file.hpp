#pragma once

#include "domain/meter/reading.hpp"
#include "formats/tables/csv_file.hpp"

// SPEC PTDaemon's log, which MLPerf keeps as spl.txt: each row is Time,DATE,Watts,N,Volts,N,...
namespace wattbench {

bool is_ptdaemon_file(const CsvFile& file);

/// The channels are Watts, Volts, Amps and PF, then Ch1.Watts and so on. Placeholders are counted and left
/// out.
ReadingsSummary read_ptdaemon_file(CsvFile& file, const ReadingsVisitor& visitor);

}  // namespace wattbench
