#include "client/task_venue.hpp"

#include <random>

#include "base/text/quantity.hpp"
#include "cli/options/common_options.hpp"
#include "client/leased.hpp"
#include "client/own_recorder.hpp"
#include "engine/session/conclusion.hpp"
#include "engine/session/unmetered.hpp"
#include "report/terminal/console.hpp"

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

}  // namespace

TaskVenue::TaskVenue(const Arguments& arguments, int default_runs, WithoutMeter without_meter)
    : arguments_(arguments), default_runs_(default_runs) {
  // A mistake in the options is refused before anything is begun.
  TaskPlan trial;
  apply_options(arguments, trial);
  const bool may_go_without = without_meter == WithoutMeter::time_alone;
  service_ = service_for(arguments);
  if (service_ && may_go_without && !has_meter(*service_)) {
    service_.reset();
  }
  is_metered_ = service_ || !trial.plan.sources.empty() || !may_go_without;
}

LocatedResults TaskVenue::run(TaskPlan plan, const std::stop_token& stop,
                              const std::function<void(const Progress&)>& show) {
  apply_options(arguments_, plan);
  plan.plan.blocks = plan.plan.blocks.value_or(is_metered_ ? default_runs_ : 1);
  check_tasks(plan.names(), *plan.plan.blocks);
  const bool is_first = !std::exchange(has_run_, true);
  if (service_) {
    return service_results(*service_, run_leased(*service_, plan, stop), {});
  }
  if (!is_metered_) {
    if (is_first) {
      say("There is no meter, so these are times alone. For joules, name one with --source.");
    }
    Database database(database_file(arguments_), Database::Access::durable);
    recover(database);
    return {time_tasks(plan, database, show, say, stop), database.file()};
  }
  if (is_first) {
    lock_ = CampaignLock::take();
  }
  return record_during(plan.plan.sources, database_file(arguments_), stop,
                       [&](const CampaignHost& host) { return host_tasks(host, plan); });
}

}  // namespace wattbench
