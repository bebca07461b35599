#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cli/options/command.hpp"
#include "cli/options/task_command.hpp"
#include "formats/tables/csv_file.hpp"
#include "opencl/map/analysis/examples.hpp"
#include "opencl/map/model/kernel_features.hpp"
#include "store/connection/database.hpp"

// What the subcommands of `map` share: their options, and the choice of rows and processors from them.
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

/// Opens a database for reading. Throws an InputError that says how to train if there is none.
std::unique_ptr<Database> open_models(const std::filesystem::path& file);

/// Returns the set of --set, or else the latest that has features and rows.
TrainingSet chosen_set(Database& database, const MapOptions& options);

/// Reads a table of measurements, and warns of features that look like results.
TrainingSet given_table(const std::filesystem::path& file, const MapOptions& options);

/// Finds a processor by its name or its device's name. Throws an InputError that lists the processors.
std::size_t processor_named(const TrainingSet& set, const std::string& name);

/// Returns for each processor whether --busy covers it. A busy device's parts are busy too, and a device is
/// not free while a part of it is busy.
std::vector<bool> given_busy(const TrainingSet& set, const MapOptions& options);

/// Keeps the processors of --devices, in that order, and the rows that have a time for each of them.
TrainingSet with_given_processors(TrainingSet set, const MapOptions& options);

/// Throws an InputError with the remedy if there are too few rows, or there is only one processor.
mapping::Examples enough_examples(const TrainingSet& set, RankBy by);

Command map_features_command();
Command map_train_command();
Command map_rank_command();
Command map_evaluate_command();
Command map_list_command();
Command map_export_command();

struct LaunchOptions : MapOptions {
  std::optional<std::string> file;
  std::optional<std::string> kernel;
  std::optional<std::vector<std::uint64_t>> global;
  std::optional<std::vector<std::uint64_t>> local;
  std::optional<std::uint64_t> transfer_bytes;
  std::optional<Setting> known_arguments;
  std::vector<std::string> macros;
  std::string build_options;
};

/// Returns the options that describe a launch, followed by `options`.
std::vector<Option> with_launch_options(const std::vector<Option>& options);

/// Reads the kernel's file. A sweep's description beside it supplies what the options leave out.
KernelLaunch given_launch(const LaunchOptions& options);

/// Tells the user if the length of a loop had to be assumed, and which option would supply it.
void remark_on_unknown_loops(const std::vector<KernelFeatures>& kernels);

}  // namespace wattbench
