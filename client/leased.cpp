#include "client/leased.hpp"

#include <future>

#include "base/text/json.hpp"
#include "domain/campaign/enum_names.hpp"
#include "domain/results/json.hpp"
#include "engine/run/heard_bench.hpp"
#include "store/campaigns/phases.hpp"

namespace wattbench {
namespace {

std::string request_for(const TaskPlan& plan) {
  const Json whole = Json::parse(plan_to_json(plan.plan));
  Json request{{"kind", name_of(plan.kind)}};
  for (const char* key : {"label", "notes", "channel", "window", "lag", "accuracy", "blocks", "seed"}) {
    request[key] = whole.at(key);
  }
  for (const Task& task : plan.tasks) {
    request["tasks"].push_back({{"condition", task.name.condition},
                                {"against", task.name.against},
                                {"parameters", task.name.parameters}});
  }
  return to_text(request);
}

TaskMeter meter_in(const Json& grant) {
  return {.channel = {grant.at("source"), grant.at("keys")},
          .timing = {.period = from_seconds(grant.at("period_s")),
                     .window = from_seconds(grant.at("window_s")),
                     .lag = from_seconds(grant.at("lag_s")),
                     .slack = from_seconds(grant.at("slack_s")),
                     .on_change = grant.at("reports_on_change")},
          .resting_w = grant.at("resting_w").get<double>()};
}

/// Sends the runner's phases to the service.
class LeaseLog final : public PhaseLog {
 public:
  LeaseLog(const ServiceClient& service, std::string route) : service_(service), route_(std::move(route)) {}

  void phase_begins(Phase& phase) override {
    post("/marks",
         {{"condition", phase.condition.name}, {"block", *phase.block}, {"attempt", phase.attempt}});
    marked_ = phase.span.start = phase.span.end = BootClock::now();
  }

  void phase_ended(Phase& phase) override {
    std::vector<Metric> metrics = phase.metrics;
    for (const LoadReport& report : phase.loads) {
      std::ranges::copy(metrics_of(report), std::back_inserter(metrics));
    }
    Json list = Json::array();
    for (const Metric& metric : metrics) {
      list.push_back(
          {{"load", metric.load}, {"metric", metric.name}, {"unit", metric.unit}, {"value", metric.value}});
    }
    post("/marks", {{"status", name_of(phase.status)},
                    {"reason", phase.reason},
                    {"metrics", list},
                    {"surroundings", named_values(phase.surroundings)},
                    {"after_s", to_seconds(phase.span.start - marked_)},
                    {"for_s", to_seconds(phase.span.length())}});
  }

  void block_ended(int block, double /*alpha*/) override { post("/marks", {{"finished_block", block}}); }
  Results verdicts() override { return {}; }
  void warn(const Warning& warning) override {
    post("/warnings", {{"warning", to_text(pack_warning(warning))}});
  }

 private:
  void post(const char* what, const Json& body) const {
    service_.call("POST " + route_ + what, to_text(body));
  }

  const ServiceClient& service_;
  std::string route_;
  Instant marked_;
};

/// The runner needs the readings too, to wait for idle power and to know that they covered a phase.
void hear_readings(const ServiceClient& service, HeardBench& bench, const Notice& notice,
                   const std::stop_token& stop) {
  try {
    service.stream_lines(
        "GET /v1/readings", "", [&](const Json& heard) { bench.hear(heard.at("source"), frame_from(heard)); },
        stop);
  } catch (const Failure& failure) {
    notice(failure.what());
  }
}

void use_lease(const ServiceClient& service, const TaskPlan& plan, const Json& grant, const Notice& notice,
               const std::stop_token& stop) {
  const std::string route = "/v1/leases/" + grant.at("lease").get<std::string>();
  const TaskMeter meter = meter_in(grant);
  HeardBench bench(meter.channel, stop, grant.at("gpus").get<std::vector<std::string>>());
  if (const Json& standing = grant.at("standing_frame"); !standing.is_null()) {
    bench.hear(meter.channel.source, frame_from(standing));
  }
  const std::jthread listener(
      [&](const std::stop_token& enough) { hear_readings(service, bench, notice, enough); });
  LeaseLog log(service, route);
  CampaignEnd end;
  try {
    run_tasks(plan, meter, bench, log, notice, stop);
  } catch (const std::exception& error) {
    end = end_after(error);
  }
  try {
    service.call("DELETE " + route, to_text({{"status", name_of(end.status)}, {"reason", end.reason}}));
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): the last event says why the lease ended
  }
}

}  // namespace

Campaign run_leased(const ServiceClient& service, const TaskPlan& plan, const EventHandler& on_event,
                    const std::stop_token& stop) {
  const Notice notice = [&](const std::string& message) { on_event(NoticeEvent{message}); };
  // The tasks stop when the user says so, and when the lease ends under them.
  std::stop_source stop_tasks;
  std::stop_source give_up;
  std::atomic<bool> is_granted = false;
  const std::stop_callback on_stop(stop, [&] { (is_granted ? stop_tasks : give_up).request_stop(); });
  const auto run_under = [&](const Json& grant) {
    try {
      use_lease(service, plan, grant, notice, stop_tasks.get_token());
    } catch (...) {
      give_up.request_stop();
      throw;
    }
  };
  std::future<void> tasks;
  std::optional<EndedEvent> ended;
  const auto on_line = [&](const Json& line) {
    if (line.at("event") == "granted") {
      is_granted = true;
      tasks = std::async(std::launch::async, run_under, line);
    } else if (const auto event = event_from(line); event && std::holds_alternative<EndedEvent>(*event)) {
      ended = std::get<EndedEvent>(*event);
    } else if (event) {
      on_event(*event);
    }
  };
  try {
    service.stream_lines("POST /v1/leases", request_for(plan), on_line, give_up.get_token());
  } catch (...) {
    stop_tasks.request_stop();
    throw;
  }
  stop_tasks.request_stop();
  if (tasks.valid()) {
    tasks.get();
  }
  if (!ended) {
    throw Stopped();
  }
  const std::string& reason = ended->campaign.reason;
  if (ended->was_bad_input) {
    throw InputError("{}", reason);
  }
  if (!is_granted) {
    throw Failure("the service did not lend its meter: {}",
                  reason.empty() ? "the campaign was stopped" : reason);
  }
  return ended->campaign;
}

}  // namespace wattbench
