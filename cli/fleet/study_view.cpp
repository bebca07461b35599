#include "cli/fleet/study_view.hpp"

#include "base/text/text.hpp"
#include "cli/fleet/fleet_view.hpp"
#include "domain/campaign/enum_names.hpp"
#include "engine/evaluation/evaluation.hpp"
#include "report/json/results_json.hpp"
#include "report/terminal/console.hpp"
#include "report/terminal/page.hpp"
#include "report/terminal/views/results_view.hpp"

namespace wattbench {
namespace {

/// Returns null if the host has no run, or was left out.
const StudyRun* run_of(const Member& member) {
  const auto& run = member.host.run();
  return run && member.fault.empty() ? &*run : nullptr;
}

Json member_json(const Member& member, Database* database) {
  const StudyRun* run = run_of(member);
  Json json{{"name", member.host.name()},
            {"error", member.fault.empty() ? Json(nullptr) : Json(member.fault)},
            {"run", nullptr},
            {"results", member.collected ? to_json(evaluate(*database, *member.collected)) : Json(nullptr)}};
  if (run != nullptr) {
    json["run"] = {{"campaign", run->campaign.id},
                   {"uuid", run->campaign.uuid},
                   {"database", or_null(run->database)},
                   {"status", name_of(run->campaign.status)},
                   {"reason", run->campaign.reason},
                   {"simulated", run->campaign.simulated},
                   {"progress", run->progress ? to_json(*run->progress) : Json(nullptr)}};
  }
  return json;
}

std::vector<std::string> row_for(const Member& member) {
  const StudyRun* run = run_of(member);
  const std::string absence = member.fault.empty() ? "not started" : "left out: " + member.fault;
  return {member.host.name(), member.collected ? std::to_string(member.collected->id) : "",
          member.collected ? member.collected->channel.name() : "",
          run != nullptr && run->campaign.simulated ? "SIMULATED" : "",
          run != nullptr ? describe(*run) : absence};
}

}  // namespace

void print_study(const Fleet& fleet, Database* database, const std::vector<std::string>& warnings,
                 bool as_json) {
  const bool is_named = fleet.study() != latest_study;
  if (as_json) {
    Json json{{"study", is_named ? Json(fleet.study()) : Json(nullptr)},
              {"database", database != nullptr ? Json(database->file().string()) : Json(nullptr)},
              {"hosts", Json::array()},
              {"warnings", warnings}};
    for (const Member& member : fleet.members()) {
      json["hosts"].push_back(member_json(member, database));
    }
    fmt::print("{}\n", to_text(json, 2));
    return;
  }
  std::vector<std::vector<std::string>> rows;
  for (const Member& member : fleet.members()) {
    if (member.collected) {
      print_results(evaluate(*database, *member.collected), database->file(), false);
      fmt::print("\n");
    }
    rows.push_back(row_for(member));
  }
  print_note("{}{}", is_named ? "Study " + quote(fleet.study()) : "No study",
             database != nullptr ? ", in " + database->file().string() : "");
  print_table({{"host"}, {"campaign", true}, {"channel"}, {"data"}, {"state"}}, rows);
  std::fflush(stdout);
  for (const std::string& warning : warnings) {
    say("warning: " + warning);
  }
}

}  // namespace wattbench
