#include "base/text/quantity.hpp"
#include "base/text/text.hpp"
#include "daemon/api/control_api.hpp"
#include "domain/campaign/enum_names.hpp"
#include "engine/session/campaign_run.hpp"
#include "store/campaigns/phases.hpp"

namespace wattbench {
namespace {

/// Names must be short, because they are kept in memory until their phase ends.
std::string name_in(const Setting& value) {
  if (constexpr std::size_t most_bytes = 1024; value.text().size() > most_bytes) {
    value.refuse("longer than the limit of 1 KiB");
  }
  return std::string(trim(value.text()));
}

template <typename Enum>
Enum one_of(const Setting& value, std::initializer_list<Enum> allowed) {
  std::vector<std::string> names;
  for (const Enum choice : allowed) {
    if (names.emplace_back(name_of(choice)) == value.text()) {
      return choice;
    }
  }
  value.refuse("must be one of " + join(names));
}

int integer_in(const Setting& value, int least) {
  return static_cast<int>(value.as(parse_integer, least, INT32_MAX));
}

Nanoseconds seconds_in(const Setting& value) {
  const double seconds = value.as(parse_number);
  if (constexpr double most_s = 1e9; seconds < 0 || seconds > most_s) {
    value.refuse("must be from 0 to 1e9");
  }
  return from_seconds(seconds);
}

Surroundings surroundings_in(const Setting& table) {
  Surroundings surroundings;
  for (const Setting& value : table.entries()) {
    if (!set_named_value(surroundings, value.key, value.as(parse_number))) {
      value.refuse("is not a metric of the view phase_surroundings");
    }
  }
  return surroundings;
}

Metric metric_in(const Setting& table) {
  Metric metric;
  std::optional<double> number;
  read_entries(table, {{"load", [&](const Setting& value) { metric.load = name_in(value); }},
                       {"metric", [&](const Setting& value) { metric.name = name_in(value); }},
                       {"unit", [&](const Setting& value) { metric.unit = name_in(value); }},
                       {"value", [&](const Setting& value) { number = value.as(parse_number); }}});
  if (metric.load.empty() || metric.name.empty() || !number) {
    throw InputError("a metric needs a load, a metric and a value");
  }
  metric.value = *number;
  return metric;
}

TaskName task_in(const Setting& table) {
  TaskName task;
  read_entries(table, {{"condition", [&](const Setting& value) { task.condition = name_in(value); }},
                       {"against", [&](const Setting& value) { task.against = name_in(value); }},
                       {"parameters", [&](const Setting& value) {
                          for (const Setting& parameter : value.entries()) {
                            task.parameters[parameter.key] = parameter.text();
                          }
                        }}});
  return task;
}

void hold_lease(const ApiCall& call) {
  Plan plan;
  SettingReaders readers = plan_readers(plan);
  for (const char* only_for_runs : {"loads", "combinations", "awake", "phase", "max_write"}) {
    readers.erase(only_for_runs);
  }
  CampaignKind kind = CampaignKind::lease;
  std::vector<TaskName> tasks;
  readers["kind"] = [&](const Setting& value) {
    kind = one_of(value, {CampaignKind::lease, CampaignKind::measure, CampaignKind::npb, CampaignKind::sweep,
                          CampaignKind::coexec, CampaignKind::map});
  };
  readers["tasks"] = [&](const Setting& value) {
    std::ranges::transform(value.elements(), std::back_inserter(tasks), task_in);
  };
  read_entries(call.body(), readers);
  if (runs_tasks(kind) == tasks.empty()) {
    throw InputError("a lease has tasks if, and only if, it has a kind that runs them");
  }
  check_tasks(tasks, plan.last_block());
  plan.calibrate = false;

  const auto lease = std::make_shared<Lease>();
  const std::string token = call.service.leases().add(lease);
  JobQueue& queue = call.service.queue();
  const auto job =
      call.service.submit(kind, plan, [lease, tasks, &queue](const CampaignHost& host, Campaign& campaign) {
        const auto hold = [lease, &host, &campaign, &queue](const TaskMeter& meter) {
          return lease->hold(host, campaign, meter,
                             [&](const std::string& grant) { queue.find(campaign.id)->announce(grant); });
        };
        return prepare_metered_tasks(host, campaign, stored_plan(campaign), tasks, hold);
      });
  // The lease lasts as long as this connection, however that ends.
  const auto give_up = [&] { queue.stop(job, "the client that held the lease went away"); };
  try {
    job->follow(
        [&](const std::string& line) {
          Json event = Json::parse(line);
          if (event.at("event") == "granted") {
            event["lease"] = token;
          }
          call.exchange.stream_line(to_text(event));
        },
        call.exchange.stop);
  } catch (const Stopped&) {
    give_up();
    throw;
  }
  give_up();
}

void post_lease_mark(const ApiCall& call) {
  Lease::Outcome outcome;
  Phase next;
  read_entries(
      call.body(),
      {{"condition",
        [&](const Setting& value) {
          next.condition.name = name_in(value);
          if (next.condition.name.empty()) {
            throw InputError("the condition is empty; leave it out to end a phase without beginning another");
          }
        }},
       {"block", [&](const Setting& value) { next.block = integer_in(value, 0); }},
       {"attempt", [&](const Setting& value) { next.attempt = integer_in(value, 1); }},
       {"status",
        [&](const Setting& value) {
          outcome.status = one_of(value, {PhaseStatus::done, PhaseStatus::failed, PhaseStatus::interrupted});
        }},
       {"reason", [&](const Setting& value) { outcome.reason = value.text(); }},
       {"surroundings", [&](const Setting& value) { outcome.surroundings = surroundings_in(value); }},
       {"metrics",
        [&](const Setting& value) {
          std::ranges::transform(value.elements(), std::back_inserter(outcome.metrics), metric_in);
        }},
       {"finished_block", [&](const Setting& value) { outcome.finished_block = read_blocks(value); }},
       {"after_s", [&](const Setting& value) { outcome.began_after = seconds_in(value); }},
       {"for_s", [&](const Setting& value) { outcome.length = seconds_in(value); }}});
  call.service.leases().find(call.name)->mark(outcome, next);
  call.reply();
}

void post_lease_metric(const ApiCall& call) {
  call.service.leases().find(call.name)->add_metric(metric_in(call.body()));
  call.reply();
}

void post_lease_warning(const ApiCall& call) {
  std::string warning;
  read_entries(call.body(), {{"warning", [&](const Setting& value) { warning = trim(value.text()); }}});
  if (warning.empty()) {
    throw InputError("the warning is empty");
  }
  call.service.leases().find(call.name)->warn(warning);
  call.reply();
}

void release_lease(const ApiCall& call) {
  CampaignEnd end;
  read_entries(call.body(), {{"status",
                              [&](const Setting& value) {
                                end.status = one_of(value, {CampaignStatus::done, CampaignStatus::stopped,
                                                            CampaignStatus::failed});
                              }},
                             {"reason", [&](const Setting& value) { end.reason = value.text(); }}});
  call.service.leases().find(call.name)->release(end);
  call.reply();
}

}  // namespace

std::vector<Route> lease_routes() {
  return {{"POST", "/v1/leases", hold_lease},
          {"POST", "/v1/leases/*/marks", post_lease_mark},
          {"POST", "/v1/leases/*/metrics", post_lease_metric},
          {"POST", "/v1/leases/*/warnings", post_lease_warning},
          {"DELETE", "/v1/leases/*", release_lease}};
}

}  // namespace wattbench
