#include "base/text/text.hpp"
#include "cli/options/common_options.hpp"
#include "opencl/map/commands/map_options.hpp"
#include "opencl/map/data/training_table.hpp"
#include "report/terminal/console.hpp"

namespace wattbench {
namespace {

int export_set(const MapOptions& options) {
  const std::string name = options.output.value_or("-");
  const std::unique_ptr<Database> database = open_models(options.database_file());
  if (std::error_code missing; std::filesystem::equivalent(name, database->file(), missing)) {
    throw InputError("{} is the database that holds the rows; name another file", name);
  }
  check_extension(name, "CSV", {".csv", ".txt"});
  const TrainingSet set = chosen_set(*database, options);
  OutputFile output(name, options.force ? OutputFile::IfExists::replace : OutputFile::IfExists::refuse);
  write_training_table(set, output);
  output.commit();
  if (name != "-") {
    say(fmt::format("Exported {} of training set {} to {}.{}", count_of(set.rows.size(), "row"), set.id, name,
                    set.provenance().remark_on_file()));
  }
  return EXIT_SUCCESS;
}

}  // namespace

Command map_export_command() {
  return {"export",
          "Write a training set as a CSV file that train and evaluate read back",
          "wattbench map export -o rows.csv",
          {{"output", "FILE", "The file (standard output)", &MapOptions::output},
           force_option(),
           set_option(),
           models_database_option()},
          runs(export_set)};
}

}  // namespace wattbench
