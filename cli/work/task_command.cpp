#include "cli/work/task_command.hpp"

#include <random>

#include "cli/common_options.hpp"
#include "cli/output/console.hpp"
#include "cli/output/results_view.hpp"
#include "cli/own_engine.hpp"
#include "cli/via_service.hpp"
#include "cli/work/leased.hpp"
#include "core/enum_names.hpp"
#include "core/quantity.hpp"
#include "daemon/campaign/campaign_lock.hpp"
#include "daemon/work/unmetered.hpp"

namespace wattbench {
namespace {

void apply_options(const Arguments& arguments, TaskPlan& plan) {
  std::map<std::string, std::string> keys{{"source", "sources"}, {"runs", "blocks"}};
  for (const char* same : {"label", "notes", "channel", "seed", "window", "lag", "accuracy"}) {
    keys[same] = same;
  }
  apply_plan_settings(arguments.settings(keys), plan.plan, ".");
  plan.plan.seed = plan.plan.seed.value_or(std::random_device()());
  if (const auto least = arguments.setting("at-least")) {
    plan.least_span = least->as(parse_duration);
  }
}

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
  apply_options(arguments, plan);
  const bool as_json = arguments.has("json");
  const bool may_go_without = without_meter == WithoutMeter::time_alone;
  auto service = service_for(arguments);
  if (service && may_go_without && !has_meter(*service)) {
    service.reset();
  }
  const bool is_unmetered = !service && plan.plan.sources.empty() && may_go_without;
  plan.plan.blocks = plan.plan.blocks.value_or(is_unmetered ? 1 : default_runs);
  check_tasks(plan.names(), *plan.plan.blocks);

  if (service) {
    const auto [results, database] =
        service_results(*service, run_leased(*service, plan, interrupt.token()), {});
    print_results(results, database, as_json);
    return exit_status_of(results);
  }
  if (is_unmetered) {
    say("There is no meter, so these are times alone. For joules, name one with --source.");
    Database database(database_file(arguments), Database::Access::durable);
    const Results results = time_tasks(plan, database, show_progress, say, interrupt.token());
    print_results(results, database.file(), as_json);
    return exit_status_of(results);
  }
  const CampaignLock lock = CampaignLock::take();
  return exit_status_of(with_own_recorder(plan.plan.sources, database_file(arguments), as_json,
                                          interrupt.token(),
                                          [&](const CampaignHost& host) { return host_tasks(host, plan); }));
}

}  // namespace wattbench
