#include "core/identity.hpp"
#include "core/quantity.hpp"
#include "core/text.hpp"
#include "daemon/campaign/resuming.hpp"
#include "daemon/service/control_api.hpp"

namespace wattbench {
namespace {

/// Short, since these are kept in memory until their phase ends.
std::string name_in(const Setting& value) {
  constexpr std::size_t most_bytes = 1024;
  if (value.text().size() > most_bytes) {
    value.refuse("longer than the limit of 1 KiB");
  }
  return std::string(trim(value.text()));
}

}  // namespace

void ControlApi::hold_lease(Exchange& exchange, const std::string& /*name*/) {
  Plan plan;
  SettingReaders readers = plan_readers(plan);
  for (const char* only_for_runs :
       {"loads", "combinations", "awake", "blocks", "phase", "seed", "max_write"}) {
    readers.erase(only_for_runs);
  }
  read_body(exchange, readers);

  const auto lease = std::make_shared<Lease>();
  const std::string token = new_uuid();
  {
    const std::lock_guard lock(mutex_);
    std::erase_if(leases_, [](const auto& entry) { return entry.second.expired(); });
    leases_[token] = lease;
  }
  JobQueue& queue = service_.queue();
  const auto job = service_.submit(
      CampaignKind::lease, plan,
      [lease, &queue](const CampaignHost& host, const Config& /*config*/, const Campaign& campaign) {
        return lease->hold(host, stored_plan(campaign), campaign,
                           [&](const std::string& grant) { queue.find(campaign.id)->announce(grant); });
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
  std::optional<std::string> condition;
  std::optional<int> block;
  read_body(exchange, {{"condition", [&](const Setting& value) { condition = name_in(value); }},
                       {"block", [&](const Setting& value) {
                          block = static_cast<int>(value.as(parse_integer, 0, INT32_MAX));
                        }}});
  if (condition == "") {
    throw InputError("the condition is empty; leave it out to end a phase without beginning another");
  }
  lease_named(name)->mark(condition, block);
  reply_json(exchange, Json::object());
}

void ControlApi::post_lease_metric(Exchange& exchange, const std::string& name) {
  Metric metric;
  std::optional<double> number;
  read_body(exchange, {{"load", [&](const Setting& value) { metric.load = name_in(value); }},
                       {"metric", [&](const Setting& value) { metric.name = name_in(value); }},
                       {"unit", [&](const Setting& value) { metric.unit = name_in(value); }},
                       {"value", [&](const Setting& value) { number = value.as(parse_number); }}});
  if (metric.load.empty() || metric.name.empty() || !number) {
    throw InputError("a metric needs a load, a metric and a value");
  }
  metric.value = *number;
  lease_named(name)->add_metric(metric);
  reply_json(exchange, Json::object());
}

void ControlApi::release_lease(Exchange& exchange, const std::string& name) {
  lease_named(name)->release();
  reply_json(exchange, Json::object());
}

}  // namespace wattbench
