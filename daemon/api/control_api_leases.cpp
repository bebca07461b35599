#include "base/os/identity.hpp"
#include "base/text/quantity.hpp"
#include "base/text/text.hpp"
#include "daemon/api/control_api.hpp"
#include "domain/campaign/enum_names.hpp"
#include "engine/session/resuming.hpp"
#include "store/campaigns/phases.hpp"

namespace wattbench {
namespace {

/// Short, since these are kept in memory until their phase ends.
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

}  // namespace

void ControlApi::hold_lease(Exchange& exchange, const std::string& /*name*/) {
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
  read_body(exchange, readers);
  if (runs_tasks(kind) == tasks.empty()) {
    throw InputError("a lease has tasks if, and only if, it has a kind that runs them");
  }
  check_tasks(tasks, plan.last_block());
  plan.calibrate = false;

  const auto lease = std::make_shared<Lease>();
  const std::string token = new_uuid();
  {
    const std::lock_guard lock(mutex_);
    std::erase_if(leases_, [](const auto& entry) { return entry.second.expired(); });
    leases_[token] = lease;
  }
  JobQueue& queue = service_.queue();
  const auto job =
      service_.submit(kind, plan, [lease, tasks, &queue](const CampaignHost& host, Campaign& campaign) {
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
          exchange.stream_line(to_text(event));
        },
        exchange.stop);
  } catch (const Stopped&) {
    give_up();
    throw;
  }
  give_up();
}

std::shared_ptr<Lease> ControlApi::lease_named(const std::string& token) {
  const std::lock_guard lock(mutex_);
  auto lease = leases_.contains(token) ? leases_.at(token).lock() : nullptr;
  if (!lease) {
    throw NotFound(
        "there is no such lease; one lasts only while the connection that asked for it stays open");
  }
  return lease;
}

void ControlApi::post_lease_mark(Exchange& exchange, const std::string& name) {
  Lease::Outcome outcome;
  Phase next;
  read_body(
      exchange,
      {{"condition",
        [&](const Setting& value) {
          next.condition.name = name_in(value);
          if (next.condition.name.empty()) {
            throw InputError("the condition is empty; leave it out to end a phase without beginning another");
          }
        }},
       {"block",
        [&](const Setting& value) { next.block = static_cast<int>(value.as(parse_integer, 0, INT32_MAX)); }},
       {"attempt",
        [&](const Setting& value) {
          next.attempt = static_cast<int>(value.as(parse_integer, 1, INT32_MAX));
        }},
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
  lease_named(name)->mark(outcome, next);
  reply_json(exchange, Json::object());
}

void ControlApi::post_lease_metric(Exchange& exchange, const std::string& name) {
  lease_named(name)->add_metric(metric_in(body_of(exchange)));
  reply_json(exchange, Json::object());
}

void ControlApi::post_lease_warning(Exchange& exchange, const std::string& name) {
  std::string warning;
  read_body(exchange, {{"warning", [&](const Setting& value) { warning = trim(value.text()); }}});
  if (warning.empty()) {
    throw InputError("the warning is empty");
  }
  lease_named(name)->warn(warning);
  reply_json(exchange, Json::object());
}

void ControlApi::release_lease(Exchange& exchange, const std::string& name) {
  CampaignEnd end;
  read_body(exchange, {{"status",
                        [&](const Setting& value) {
                          end.status = one_of(
                              value, {CampaignStatus::done, CampaignStatus::stopped, CampaignStatus::failed});
                        }},
                       {"reason", [&](const Setting& value) { end.reason = value.text(); }}});
  lease_named(name)->release(end);
  reply_json(exchange, Json::object());
}

}  // namespace wattbench
