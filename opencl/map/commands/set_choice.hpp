#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "cli/options/task_command.hpp"
#include "formats/tables/csv_file.hpp"
#include "opencl/map/analysis/examples.hpp"
#include "store/connection/database.hpp"

// Which rows, of which processors, a command of `map` works on.
namespace wattbench {

/// The values of the options that the commands of `map`, and `coexec`, share.
struct MapOptions : TaskOptions {
  std::vector<std::string> files;
  std::vector<std::string> devices;
  std::vector<std::string> busy;
  RankBy by = RankBy::time;
  std::optional<std::int64_t> set;
  std::optional<DecimalMark> decimal;
};

Option models_database_option();
Option set_option();
Option rank_by_option();
Option decimal_option();

/// Refuses a missing one as an untrained machine.
std::unique_ptr<Database> open_models(const std::filesystem::path& file);

/// --set, or the latest that has features and rows.
TrainingSet chosen_set(Database& database, const MapOptions& options);

/// Heeds --decimal, and warns of features that look like outcomes.
TrainingSet given_table(const std::filesystem::path& file, const MapOptions& options);

/// By its name, or its device's. Throws an InputError that lists them.
std::size_t processor_named(const TrainingSet& set, const std::string& name);

/// Of --busy, for each processor. A busy device's parts are busy too, and a device is not free while a
/// part of it is busy.
std::vector<bool> given_busy(const TrainingSet& set, const MapOptions& options);

/// Keeps those of --devices, in that order, and the rows that have a time for each.
TrainingSet with_given_processors(TrainingSet set, const MapOptions& options);

/// Throws an InputError with the remedy if there are too few, or only one processor.
mapping::Examples enough_examples(const TrainingSet& set, RankBy by);

}  // namespace wattbench
