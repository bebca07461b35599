#include "client/task_venue.hpp"

#include <random>

#include "cli/options/common_options.hpp"
#include "client/leased.hpp"
#include "client/own_recorder.hpp"
#include "engine/session/conclusion.hpp"
#include "engine/session/unmetered.hpp"
#include "report/terminal/console.hpp"

namespace wattbench {
namespace {

void apply_task_options(const TaskOptions& options, TaskPlan& plan) {
  apply_options(options, plan.plan);
  plan.plan.seed = plan.plan.seed.value_or(std::random_device()());
  plan.warm_up_runs = options.warm_up_runs.value_or(plan.warm_up_runs);
  if (options.at_least) {
    plan.least_span = *options.at_least;
  }
}

}  // namespace

TaskVenue::TaskVenue(const TaskOptions& options, int default_runs, WithoutMeter without_meter)
    : options_(options), default_runs_(default_runs) {
  // A mistake in the options is refused before anything is begun.
  TaskPlan trial;
  apply_task_options(options, trial);
  const bool may_go_without = without_meter == WithoutMeter::time_alone;
  service_ = service_for(options);
  if (service_ && may_go_without && !has_meter(*service_)) {
    service_.reset();
  }
  is_metered_ = service_ || !trial.plan.sources.empty() || !may_go_without;
}

LocatedResults TaskVenue::run(TaskPlan plan, const std::stop_token& stop,
                              const std::function<void(const Progress&)>& show) {
  apply_task_options(options_, plan);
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
    Database database(options_.database_file(), Database::Access::durable);
    recover(database);
    return {time_tasks(plan, database, show, say, stop), database.file()};
  }
  if (is_first) {
    lock_ = CampaignLock::take();
  }
  return record_during(plan.plan.sources, options_.database_file(), stop,
                       [&](const CampaignHost& host) { return host_tasks(host, plan); });
}

}  // namespace wattbench
