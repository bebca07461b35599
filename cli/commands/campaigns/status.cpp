#include "base/os/output_file.hpp"
#include "base/text/quantity.hpp"
#include "base/text/text.hpp"
#include "cli/commands/commands.hpp"
#include "cli/fleet/study.hpp"
#include "cli/options/common_options.hpp"
#include "cli/options/task_command.hpp"
#include "domain/campaign/enum_names.hpp"
#include "report/terminal/console.hpp"
#include "report/terminal/table.hpp"
#include "report/terminal/terminal.hpp"
#include "report/terminal/views/progress_view.hpp"
#include "report/terminal/watt_format.hpp"
#include "report/warnings.hpp"

namespace wattbench {
namespace {

struct StatusOptions : FleetOptions {
  bool follows = false;
};

std::string state_of(const SourceSummary& source) {
  if (!source.is_recording) {
    return source.gap_reason ? "no readings: " + *source.gap_reason : "waiting for readings";
  }
  std::vector<std::string> powers;
  for (const Sample& sample : source.watts()) {
    powers.push_back(fmt::format("{} {:.8g} W", sample.key, sample.value));
  }
  return (powers.empty() ? "recording" : join(powers)) + source.provenance.tag() +
         remarks_on_estimate(source.model_error, counters_beyond_seen(source.values));
}

void print_campaign(std::string_view heading, const Campaign& campaign, const std::string& state) {
  print_note("{}: campaign {}{}{}{}{}", heading, campaign.id,
             campaign.label.empty() ? "" : " " + quote(campaign.label), campaign.provenance().tag(),
             state.empty() ? "" : ", " + printable(state),
             campaign.reason.empty() ? "" : ": " + printable(campaign.reason));
}

void print_status(const Status& status) {
  print_note("{} {}", status.is_service ? "The service is running, with" : "Without the service, in",
             status.database);
  std::vector<std::vector<std::string>> rows;
  rows.reserve(status.sources.size());
  for (const SourceSummary& source : status.sources) {
    rows.push_back({source.url, source.period_s ? format_duration(from_seconds(*source.period_s)) : "",
                    std::to_string(source.gaps), state_of(source)});
  }
  if (!rows.empty()) {
    print_table({{"source"}, {"period", true}, {"gaps", true}, {"now"}}, rows);
  }
  if (status.running) {
    print_campaign("Running", *status.running, status.progress ? describe(*status.progress) : "");
    for (const std::string& line :
         interim_lines(status.progress.value_or(Progress{}).so_far, terminal_columns(), SIZE_MAX)) {
      fmt::print("{}\n", line);
    }
  } else {
    print_note("No campaign is running.");
  }
  for (const Campaign& queued : status.queued) {
    print_campaign("Queued", queued, "");
  }
  if (status.latest) {
    print_campaign("Last", *status.latest, name_of(status.latest->status));
  }
  if (status.host && status.host->run) {
    const StudyRun& run = *status.host->run;
    print_campaign("In study " + quote(run.study), run.campaign, name_of(run.campaign.status));
  }
  print_warnings(status.warnings);
}

void print_line(std::string_view line) {
  fmt::print("{}\n", line);
  flush_standard_output();
}

/// Follows the study's run or, without a study, the running campaign.
void follow(const Status& status, const StatusOptions& options) {
  EventHandler on_event = show_event;
  if (options.json) {
    print_line(to_text(to_json(status)));
    on_event = [](const Event& event) { print_line(event_line(event)); };
  }
  if (!status.host && status.running) {
    backend_for(options)->follow(status.running->id, on_event, {});
  } else if (const auto run = status.host.value_or(StudyHost{}).run;
             run && !has_ended(run->campaign.status)) {
    choose_backend({run->database})->follow(run->campaign.id, on_event, {});
  }
  clear_progress();
}

int show_status(const StatusOptions& options) {
  if (is_for_hosts(options)) {
    return status_of_hosts(options, options.follows);
  }
  const auto read_status = [&] {
    return options.study ? status_in_study(options.database, *options.study) : backend_for(options)->status();
  };
  if (options.follows) {
    follow(read_status(), options);
  }
  if (options.json) {
    print_line(to_text(to_json(read_status()), options.follows ? -1 : 2));
  } else {
    print_status(read_status());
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
