#pragma once

#include "domain/meter/reading.hpp"
#include "formats/tables/csv_file.hpp"

namespace wattbench {

/// A time column and channels, each row a frame. Title rows are skipped, columns of words are ignored, and
/// with no heading the channels are called 1, 2 and so on.
ReadingsSummary read_readings_file(CsvFile& file, const ReadingsVisitor& visitor);

}  // namespace wattbench
