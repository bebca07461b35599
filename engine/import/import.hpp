#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "domain/results/results.hpp"
#include "formats/tables/csv_file.hpp"
#include "store/connection/database.hpp"

namespace wattbench {

struct ImportRequest {
  std::filesystem::path readings;
  /// Without a file of phases, all the readings make one phase.
  std::optional<std::filesystem::path> phases;
  TableOptions table;
  std::string channel;
  GivenTiming timing;
  /// The zone of the phases' dates, if it is not that of the readings.
  std::optional<TimeZone> phases_zone;
  /// Whether the file has a row only when the value changes, if the user has said.
  std::optional<bool> reports_on_change;
  /// This is as in CaptureOptions. Giving it says that the file is a serial capture.
  std::optional<std::string> decoding;
};

/// Readings are stored only once. Importing them with other phases or options makes a new analysis.
enum class ImportOutcome : std::uint8_t { new_readings, new_analysis, known };

/// Stores the files as `campaign`, and sets its id, channel and start. If the same import was done before,
/// `campaign` becomes the stored one. Call it inside a transaction.
ImportOutcome import_files(Database& database, const ImportRequest& request, Campaign& campaign);

}  // namespace wattbench
