#include "daemon/api/messages/status.hpp"

#include "base/text/quantity.hpp"
#include "base/text/text.hpp"
#include "cli/commands/commands.hpp"
#include "cli/options/common_options.hpp"
#include "client/fleet/study.hpp"
#include "client/host_status.hpp"
#include "client/via_service.hpp"
#include "report/terminal/console.hpp"
#include "report/terminal/page.hpp"

namespace wattbench {
namespace {

struct StatusOptions : FleetOptions {
  bool follows = false;
};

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
  print_note("{}: campaign {}{}{}{}{}", heading, campaign.at("campaign").dump(),
             label.empty() ? "" : " " + quote(label), campaign.at("simulated") ? " (SIMULATED)" : "",
             state.empty() ? "" : ", " + printable(state), reason.empty() ? "" : ": " + printable(reason));
}

void print_status(const Json& status) {
  print_note("{} {}", status.at("service") ? "The service is running, with" : "Without the service, in",
             status.at("database").get<std::string>());
  print_sources(status.at("sources"));
  if (const Json& running = status.at("running"); running.is_null()) {
    print_note("No campaign is running.");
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
  if (const Json run = status.value("run", Json()); !run.is_null()) {
    print_campaign("In study " + quote(run.at("study").get<std::string>()), run, run.at("status"));
  }
  for (const Json& warning : status.at("warnings")) {
    say("warning: " + warning.get<std::string>());
  }
}

void print_line(std::string_view line) {
  fmt::print("{}\n", line);
  if (std::fflush(stdout) != 0) {
    throw Failure("cannot write the output: {}", errno_text());
  }
}

int show_status(const StatusOptions& options) {
  if (is_for_hosts(options)) {
    return status_of_hosts(options, options.follows);
  }
  const bool as_json = options.json;
  const bool follows = options.follows;
  Json status = host_status(options);
  if (follows) {
    if (as_json) {
      print_line(to_text(status));
    }
    follow_events(status, as_json ? print_line : show_event);
    clear_progress();
    status = host_status(options);
  }
  if (as_json) {
    print_line(to_text(status, follows ? -1 : 2));
  } else {
    print_status(status);
  }
  return EXIT_SUCCESS;
}

}  // namespace

Command status_command() {
  return {"status", "Show the meters, and the running and queued campaigns", "wattbench status --json",
          with_fleet_options(
              {{"follow", "", "Show progress until the campaign ends; with --json, an object on each line",
                &StatusOptions::follows},
               database_option(),
               json_option()},
              "Show the runs of this study, or of the `latest` (with --hosts, the latest)"),
          runs(show_status)};
}

}  // namespace wattbench
