#pragma once

#include <filesystem>
#include <functional>
#include <istream>
#include <optional>
#include <span>
#include <string>

#include "domain/campaign/phase.hpp"
#include "domain/results/results.hpp"
#include "formats/tables/csv_file.hpp"
#include "store/connection/database.hpp"

namespace wattbench {

struct ImportRequest {
  std::filesystem::path readings;
  /// Without one, the whole file is one phase.
  std::optional<std::filesystem::path> phases;
  TableOptions table;
  std::string channel;
  GivenTiming timing;
  /// The zone of the phases' dates, where it is not that of the readings.
  std::optional<std::chrono::minutes> phases_zone;
  /// Whether the file has a row only when the value changes, where the user says so.
  std::optional<bool> reports_on_change;
  /// For a serial capture, which the store cannot decode: whether a file starts like one, and its reader.
  std::function<bool(std::string_view)> is_capture;
  std::function<ReadingsSummary(std::istream&, const ReadingsVisitor&)> read_capture;
  /// Called once all is stored, while the campaign can still be given another timing.
  std::function<void(const Campaign&, std::span<const Phase>)> before_closing;
};

/// Readings are stored once. With other phases or options they make another campaign.
enum class ImportOutcome : std::uint8_t { new_readings, new_analysis, known };

/// Stores the files as `campaign`, whose id, channel and start it sets, or makes that the campaign that they
/// already are. Call it inside a transaction.
ImportOutcome import_files(Database& database, const ImportRequest& request, Campaign& campaign);

}  // namespace wattbench
