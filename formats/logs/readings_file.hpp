#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "domain/meter/reading.hpp"
#include "formats/tables/column_faults.hpp"
#include "formats/tables/csv_file.hpp"

// The readers of other programs' logs of readings. Each throws InputError for a file that it cannot read.
namespace wattbench {

constexpr std::size_t most_channels_in_log = 4096;

struct LogSummary {
  ReadingsSummary readings;
  /// The faults of each channel, and of each column that gave no channel.
  ColumnFaults faults;
  /// The fault of a column without a unit that gave no channel, although most of its cells are numbers. It
  /// may be the column of power, so no other column without a unit may be assumed to be that.
  std::optional<std::string> doubt_on_default;
  /// If the table has a row for each sensor, these are the times of the rows in which a channel's sensor had
  /// no value.
  std::map<std::string, std::vector<Instant>> empty_rows_by_channel;
};

/// Recognises any kind of log but a serial capture, and reads it.
LogSummary read_log(InputFile& input, const TableOptions& options, const ReadingsVisitor& visitor);

/// Whether JSON or a table with spaces names its time. Boards print both syntaxes too, but never with a time.
bool has_time_title(const InputFile& input);

/// Reads SPEC PTDaemon's log, which MLPerf keeps as spl.txt. Each row is Time,DATE,Watts,N,Volts,N and so on.
/// Placeholders such as -1 are counted and left out.
LogSummary read_ptdaemon_file(CsvFile& file, const ReadingsVisitor& visitor);
bool is_ptdaemon_file(const CsvFile& file);

/// Reads the output of `nvidia-smi --query-gpu=timestamp,power.draw,... --format=csv`. With several GPUs, the
/// rows of one query make one frame, and a channel's name starts with its GPU's, as in gpu1/.
LogSummary read_nvidia_smi_file(CsvFile& file, const ReadingsVisitor& visitor);
bool is_nvidia_smi_file(const CsvFile& file);

/// Reads any other table. Each column of numbers is a channel, and if there is no heading they are called 1,
/// 2 and so on. In a table with a row for each sensor, each sensor has channels of its own.
LogSummary read_readings_file(CsvFile& file, const ReadingsVisitor& visitor);

}  // namespace wattbench
