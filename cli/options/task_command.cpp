#include "cli/options/task_command.hpp"

#include "base/text/quantity.hpp"
#include "cli/options/common_options.hpp"
#include "client/task_venue.hpp"
#include "domain/campaign/enum_names.hpp"
#include "report/terminal/console.hpp"
#include "report/terminal/views/results_view.hpp"

namespace wattbench {
namespace {

int exit_status_of(const Results& results) {
  const Campaign& campaign = results.campaign;
  if (campaign.status != CampaignStatus::done) {
    throw Failure("campaign {} {}{}. The runs that finished are kept.", campaign.id, name_of(campaign.status),
                  campaign.reason.empty() ? "" : ": " + campaign.reason);
  }
  return std::ranges::any_of(results.work.tasks, &TaskRow::failed_runs) ? EXIT_FAILURE : EXIT_SUCCESS;
}

}  // namespace

int parse_warm_up_runs(std::string_view text) { return static_cast<int>(parse_integer(text, 0, 100'000)); }

std::vector<Option> with_task_options(std::vector<Option> options, int default_runs) {
  options.insert(
      options.end(),
      {{"runs", "N", fmt::format("How often each is measured ({})", default_runs), Field::setting("blocks")},
       {"at-least",
        "TIME",
        "Repeat shorter work until it lasts this long (four of the meter's windows)",
        {&TaskOptions::at_least, parse_duration}},
       {"seed", "N", "Fixes the random order (a new one, which is stored)", Field::setting("seed")},
       source_option(),
       channel_option(),
       label_option(),
       notes_option(),
       database_option(),
       json_option()});
  return with_timing_options(options);
}

int run_task_command(const TaskOptions& options, TaskPlan plan, int default_runs,
                     WithoutMeter without_meter) {
  const Interrupt interrupt;
  TaskVenue venue(options, default_runs, without_meter);
  const auto [results, database] = venue.run(std::move(plan), interrupt.token(), show_progress);
  print_results(results, database, options.json);
  return exit_status_of(results);
}

}  // namespace wattbench
