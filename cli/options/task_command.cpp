#include "cli/options/task_command.hpp"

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

std::vector<Option> with_task_options(std::vector<Option> options, int default_runs) {
  options.insert(
      options.end(),
      {{"runs", "N", fmt::format("How often each is measured ({})", default_runs)},
       {"at-least", "TIME", "Repeat shorter work until it lasts this long (four of the meter's windows)"},
       {"seed", "N", "Fixes the random order (a new one, which is stored)"},
       source_option(),
       channel_option(),
       label_option(),
       notes_option(),
       database_option(),
       json_option()});
  return with_timing_options(options);
}

int run_task_command(const Arguments& arguments, TaskPlan plan, int default_runs,
                     WithoutMeter without_meter) {
  const Interrupt interrupt;
  TaskVenue venue(arguments, default_runs, without_meter);
  const auto [results, database] = venue.run(std::move(plan), interrupt.token(), show_progress);
  print_results(results, database, arguments.has("json"));
  return exit_status_of(results);
}

}  // namespace wattbench
