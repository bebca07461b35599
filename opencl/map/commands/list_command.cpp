#include "base/text/json.hpp"
#include "base/text/text.hpp"
#include "cli/options/common_options.hpp"
#include "domain/campaign/enum_names.hpp"
#include "opencl/map/commands/map_options.hpp"
#include "opencl/map/report/views.hpp"
#include "report/terminal/table.hpp"
#include "store/training/training_sets.hpp"

namespace wattbench {
namespace {

int list_sets(const MapOptions& options) {
  const std::unique_ptr<Database> database = open_models(options.database_file());
  const std::string file = database->file().string();
  const std::vector<StoredModel> models = load_models(*database);
  Json json{{"database", file}, {"training_sets", Json::array()}};
  TableRows rows;
  for (const TrainingSet& listed : list_training_sets(*database)) {
    const TrainingSet set = load_training_set(*database, listed.id);
    std::vector<std::string> by;
    std::string trained;
    for (const StoredModel& stored : models) {
      if (stored.set == set.id) {
        by.push_back(name_of(stored.by));
        trained = format_utc(stored.trained);
      }
    }
    json["training_sets"].emplace_back(set_json(set, file))["models"] = by;
    rows.push_back({std::to_string(set.id), set.host, set.file, join(set.processors, ","),
                    std::to_string(set.rows.size()), join(by), trained, set.provenance().mark()});
  }
  if (options.json) {
    fmt::print("{}\n", to_text(json, 2));
  } else {
    print_note("{} in {}", count_of(rows.size(), "training set"), printable(file));
    if (!rows.empty()) {
      print_table({{"set", true},
                   {"host"},
                   {"file"},
                   {"processors"},
                   {"rows", true},
                   {"models"},
                   {"trained"},
                   {"data"}},
                  rows);
    }
  }
  return EXIT_SUCCESS;
}

}  // namespace

Command map_list_command() {
  return {"list",
          "List the training sets and their models",
          "wattbench map list",
          {models_database_option(), json_option()},
          runs(list_sets)};
}

}  // namespace wattbench
