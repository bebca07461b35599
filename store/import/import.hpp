#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "core/results.hpp"
#include "store/database.hpp"
#include "store/import/csv_file.hpp"

namespace wattbench {

struct ImportRequest {
  std::filesystem::path readings;
  /// Without one, the whole file is one phase.
  std::optional<std::filesystem::path> phases;
  std::optional<DecimalMark> decimal_mark;
  std::string channel;
  GivenTiming timing;
};

/// Stores the files as `campaign`, whose id, channel and start it sets. Call it inside a transaction.
void import_files(Database& database, const ImportRequest& request, Campaign& campaign);

}  // namespace wattbench
