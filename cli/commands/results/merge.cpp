#include "store/transfer/merge.hpp"

#include <algorithm>
#include <array>

#include "base/text/text.hpp"
#include "cli/commands/commands.hpp"
#include "cli/options/common_options.hpp"
#include "domain/campaign/enum_names.hpp"
#include "engine/session/conclusion.hpp"
#include "report/json/results_json.hpp"
#include "report/terminal/console.hpp"
#include "report/terminal/table.hpp"
#include "store/training/training_sets.hpp"

namespace wattbench {
namespace {

struct MergeOptions : CommonOptions {
  std::vector<std::string> files;
};

std::string outcome_name(MergeOutcome outcome) {
  return std::array{"added", "updated", "kept", "diverged"}.at(static_cast<std::size_t>(outcome));
}

struct Tally {
  /// Each campaign is paired with the file that it came from.
  std::vector<std::pair<std::string, MergedCampaign>> campaigns;
  /// Each file is paired with its problem.
  std::vector<std::pair<std::string, std::string>> problems;
  std::size_t training_sets_added = 0;

  void add_problem(const std::string& file, const std::string& problem) {
    say("wattbench: " + problem);
    problems.emplace_back(file, problem);
  }
};

void merge_one(Database& database, const std::string& file, Tally& tally) {
  try {
    for (MergedCampaign& merged : merge_file(database, file)) {
      if (merged.outcome == MergeOutcome::diverged) {
        tally.add_problem(
            file, fmt::format("campaign {} and its copy in {} have each gone on without the other, so "
                              "that copy is left out; keep the file",
                              merged.campaign.id, file));
      }
      tally.campaigns.emplace_back(file, std::move(merged));
    }
  } catch (const InputError& error) {
    tally.add_problem(file, error.what());
  }
}

void print_json(const Tally& tally, const Database& database) {
  Json json{{"database", database.file().string()},
            {"campaigns", Json::array()},
            {"problems", Json::array()},
            {"training_sets_added", tally.training_sets_added}};
  for (const auto& [file, merged] : tally.campaigns) {
    Json& row = json["campaigns"].emplace_back(to_json(merged.campaign));
    row["file"] = file;
    row["outcome"] = outcome_name(merged.outcome);
  }
  for (const auto& [file, problem] : tally.problems) {
    json["problems"].push_back({{"file", file}, {"problem", problem}});
  }
  fmt::print("{}\n", to_text(json, 2));
}

void print_text(const Tally& tally, const Database& database) {
  const auto count = [&](MergeOutcome outcome) {
    return static_cast<std::size_t>(
        std::ranges::count(tally.campaigns, outcome, [](const auto& each) { return each.second.outcome; }));
  };
  print_note("{} added to {}, {} updated, and {} there already.",
             count_of(count(MergeOutcome::added), "campaign"), database.file().string(),
             count(MergeOutcome::updated), count(MergeOutcome::kept));
  if (tally.training_sets_added > 0) {
    print_note("{} added.", count_of(tally.training_sets_added, "training set"));
  }
  std::vector<std::vector<std::string>> rows;
  for (const auto& [file, merged] : tally.campaigns) {
    if (const Campaign& c = merged.campaign; merged.outcome != MergeOutcome::kept) {
      rows.push_back({std::to_string(c.id), outcome_name(merged.outcome), c.host, name_of(c.kind),
                      name_of(c.status), c.provenance().mark(), c.label, file});
    }
  }
  if (!rows.empty()) {
    print_table({{"id", true}, {"merge"}, {"host"}, {"kind"}, {"status"}, {"data"}, {"label"}, {"from"}},
                rows);
  }
}

int merge(const MergeOptions& options) {
  if (options.files.empty()) {
    throw InputError("name the databases to take in, as in `wattbench merge a.db b.db --db lab.db`");
  }
  Database database(options.database_file(), Database::Access::durable);
  Tally tally;
  const std::size_t sets_before = list_training_sets(database).size();
  for (const std::string& file : options.files) {
    merge_one(database, file, tally);
  }
  recover(database);
  tally.training_sets_added = list_training_sets(database).size() - sets_before;
  (options.json ? print_json : print_text)(tally, database);
  if (!tally.problems.empty()) {
    std::fflush(stdout);
    throw InputError("{} named above; all the rest is merged", count_of(tally.problems.size(), "problem"));
  }
  return EXIT_SUCCESS;
}

}  // namespace

Command merge_command() {
  return {"merge",
          "Join other databases into one",
          "wattbench merge rig-a.db rig-b.db --db lab.db",
          {{"FILE", "", "A database, such as `wattbench export` writes", &MergeOptions::files, true},
           database_option("The database to add to (./wattbench.db)"),
           json_option()},
          runs(merge)};
}

}  // namespace wattbench
