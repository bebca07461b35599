#include "daemon/campaign/status.hpp"

#include "cli/common_options.hpp"
#include "cli/output/console.hpp"
#include "cli/output/table.hpp"
#include "cli/own_engine.hpp"
#include "cli/via_service.hpp"
#include "core/quantity.hpp"
#include "core/text.hpp"
#include "store/campaigns.hpp"

namespace wattbench {
namespace {

Json status_for(const Arguments& arguments) {
  if (const auto service = service_for(arguments)) {
    return Json::parse(service->call("GET /v1/status"));
  }
  if (!arguments.has("db") && !std::filesystem::exists(database_file(arguments))) {
    throw Failure(
        "no service is running, and there is no ./wattbench.db; start it with `sudo systemctl start "
        "wattbenchd`");
  }
  const auto database = open_own_database(arguments);
  Status status{.database = database->file(), .latest = last_ended_campaign(*database)};
  for (const Campaign& campaign : load_campaigns(*database, CampaignStatus::running)) {
    status.running = campaign;
  }
  return to_json(status);
}

std::string state_of(const Json& source) {
  if (source.at("state") != "recording") {
    return source.at("state") == "gap" ? "no readings: " + source.at("gap_reason").get<std::string>()
                                       : "waiting for readings";
  }
  std::vector<std::string> powers;
  for (const auto& [key, value] : source.at("values").items()) {
    if (source.at("units").at(key) == "W") {
      powers.push_back(fmt::format("{} {:.8g} W", key, value.get<double>()));
    }
  }
  return (powers.empty() ? "recording" : join(powers)) + (source.at("simulated") ? " (SIMULATED)" : "");
}

void print_sources(const Json& sources) {
  std::vector<std::vector<std::string>> rows;
  for (const Json& source : sources) {
    const Json& period_s = source.at("period_s");
    rows.push_back({source.at("source"), period_s.is_null() ? "" : format_duration(from_seconds(period_s)),
                    source.at("gaps").dump(), state_of(source)});
  }
  if (!rows.empty()) {
    print_table({{"source"}, {"period", true}, {"gaps", true}, {"now"}}, rows);
  }
}

void print_campaign(std::string_view heading, const Json& campaign, const std::string& state) {
  const std::string label = campaign.at("label");
  const std::string reason = campaign.at("reason");
  fmt::print("{}: campaign {}{}{}{}{}\n", heading, campaign.at("campaign").dump(),
             label.empty() ? "" : " " + quote(label), campaign.at("simulated") ? " (SIMULATED)" : "",
             state.empty() ? "" : ", " + printable(state), reason.empty() ? "" : ": " + printable(reason));
}

int show_status(const Arguments& arguments) {
  const Json status = status_for(arguments);
  if (arguments.has("json")) {
    fmt::print("{}\n", to_text(status, 2));
    return EXIT_SUCCESS;
  }
  fmt::print("{} {}\n", status.at("service") ? "The service is running, with" : "Without the service, in",
             status.at("database").get<std::string>());
  print_sources(status.at("sources"));
  if (const Json& running = status.at("running"); running.is_null()) {
    fmt::print("No campaign is running.\n");
  } else {
    print_campaign("Running", running,
                   status.at("progress").is_null() ? "" : describe(progress_from(status.at("progress"))));
  }
  for (const Json& queued : status.at("queued")) {
    print_campaign("Queued", queued, "");
  }
  if (const Json& latest = status.at("latest"); !latest.is_null()) {
    print_campaign("Last", latest, latest.at("status"));
  }
  for (const Json& warning : status.at("warnings")) {
    say("warning: " + warning.get<std::string>());
  }
  return EXIT_SUCCESS;
}

}  // namespace

Command status_command() {
  return {"status",
          "Show the meters, and the running and queued campaigns",
          "wattbench status --json",
          {database_option(), json_option()},
          show_status};
}

}  // namespace wattbench
