#include "daemon/api/control_api.hpp"

#include <array>

#include "base/os/temporary_file.hpp"
#include "base/text/quantity.hpp"
#include "base/text/text.hpp"
#include "daemon/api/messages/streams.hpp"
#include "engine/calibration/calibration_run.hpp"
#include "engine/evaluation/evaluation.hpp"
#include "engine/evaluation/supply.hpp"
#include "engine/session/conclusion.hpp"
#include "engine/session/marks.hpp"
#include "report/json/results_json.hpp"
#include "store/campaigns/campaigns.hpp"
#include "store/transfer/snapshot.hpp"

namespace wattbench {
namespace {

/// What stands for the `*`, or an empty text for a pattern without one.
std::optional<std::string> match(std::string_view pattern, std::string_view path) {
  const auto wanted = split(pattern, '/');
  const auto given = split(path, '/');
  std::string name;
  const bool fits = std::ranges::equal(wanted, given, [&](const std::string& part, const std::string& text) {
    name = part == "*" ? text : name;
    return part == "*" || part == text;
  });
  return fits ? std::optional(name) : std::nullopt;
}

/// Nothing for "latest".
std::optional<std::int64_t> id_in(const std::string& name) {
  return name == "latest" ? std::nullopt : std::optional(parse_integer(name, 1, INT32_MAX));
}

SecondLook second_look_in(const Exchange& exchange) {
  SecondLook look;
  SettingReaders readers = timing_readers(look.timing);
  readers["channel"] = [&](const Setting& value) { look.channel = value.text(); };
  readers["margin"] = [&](const Setting& value) { look.margin = read_margin(value); };
  readers["gain"] = [&](const Setting& value) {
    look.timing.gain = value.as(parse_number);
    if (look.timing.gain == 0.0) {
      value.refuse("a gain of 0 leaves nothing");
    }
  };
  readers["without_blocks"] = [&](const Setting& list) {
    for (const Setting& block : list.elements()) {
      look.without_blocks.insert(static_cast<int>(block.as(parse_integer, INT32_MIN, INT32_MAX)));
    }
  };
  readers["supply_curve"] = [&](const Setting& value) {
    static_cast<void>(value.as(parse_supply_curve));
    look.supply_curve = value.text();
  };
  read_body(exchange, readers);
  return look;
}

}  // namespace

Setting body_of(const Exchange& exchange) {
  return parse_json_settings(trim(exchange.body).empty() ? "{}" : exchange.body, "the request");
}

void read_body(const Exchange& exchange, const SettingReaders& readers) {
  read_entries(body_of(exchange), readers);
}

void reply_json(Exchange& exchange, const Json& json, HttpStatus status) {
  exchange.reply(status, "application/json", to_text(json) + "\n");
}

void ControlApi::handle(Exchange& exchange) {
  static constexpr std::array routes{
      Route{"GET", "/v1/status", &ControlApi::get_status},
      Route{"GET", "/v1/readings", &ControlApi::stream_readings},
      Route{"GET", "/v1/campaigns", &ControlApi::list_campaigns},
      Route{"POST", "/v1/campaigns", &ControlApi::submit_campaign},
      Route{"GET", "/v1/campaigns/*", &ControlApi::get_campaign},
      Route{"GET", "/v1/campaigns/*/results", &ControlApi::get_results},
      Route{"POST", "/v1/campaigns/*/analysis", &ControlApi::analyse},
      Route{"GET", "/v1/campaigns/*/snapshot", &ControlApi::get_snapshot},
      Route{"GET", "/v1/campaigns/*/events", &ControlApi::stream_events},
      Route{"POST", "/v1/campaigns/*/stop", &ControlApi::stop_campaign},
      Route{"POST", "/v1/campaigns/*/resume", &ControlApi::resume_campaign},
      Route{"POST", "/v1/calibrations", &ControlApi::submit_calibration},
      Route{"POST", "/v1/marks", &ControlApi::post_mark},
      Route{"DELETE", "/v1/marks", &ControlApi::delete_marks},
      Route{"POST", "/v1/leases", &ControlApi::hold_lease},
      Route{"POST", "/v1/leases/*/marks", &ControlApi::post_lease_mark},
      Route{"POST", "/v1/leases/*/metrics", &ControlApi::post_lease_metric},
      Route{"POST", "/v1/leases/*/warnings", &ControlApi::post_lease_warning},
      Route{"DELETE", "/v1/leases/*", &ControlApi::release_lease},
  };
  if (exchange.target.find('?') != std::string::npos) {
    throw InputError("no route takes a query string");
  }
  std::vector<std::string> methods;
  for (const Route& route : routes) {
    if (const auto name = match(route.pattern, exchange.target)) {
      if (route.method == exchange.method) {
        (this->*route.handler)(exchange, *name);
        return;
      }
      methods.emplace_back(route.method);
    }
  }
  if (methods.empty()) {
    throw NotFound("there is no route {}; start from /v1/status", quote(exchange.target));
  }
  throw Refusal(HttpStatus::wrong_method, fmt::format("this route takes only {}", join(methods, " or ")));
}

void ControlApi::get_status(Exchange& exchange, const std::string& /*name*/) {
  reply_json(exchange, to_json(service_.status()));
}

void ControlApi::stream_readings(Exchange& exchange, const std::string& /*name*/) {
  if (const Config config = service_.config(); config.sources.empty()) {
    throw Refusal(HttpStatus::conflict, config.advice_on_no_source());
  }
  FrameQueue frames(service_.recorder());
  while (!exchange.stop.stop_requested()) {
    if (const auto heard = frames.next(24h, exchange.stop)) {
      exchange.stream_line(to_text(to_json(*heard)));
    }
  }
  throw Stopped();
}

void ControlApi::list_campaigns(Exchange& exchange, const std::string& /*name*/) {
  reply_json(exchange, campaign_listing(*service_.read_database()));
}

void ControlApi::submit_campaign(Exchange& exchange, const std::string& /*name*/) {
  Plan plan;
  read_body(exchange, plan_readers(plan));
  reply_json(exchange, to_json(service_.submit(plan)->campaign()), HttpStatus::accepted);
}

void ControlApi::get_campaign(Exchange& exchange, const std::string& name) {
  reply_json(exchange, to_json(load_campaign(*service_.read_database(), id_in(name))));
}

void ControlApi::get_results(Exchange& exchange, const std::string& name) {
  const auto database = service_.read_database();
  Json results = to_json(evaluate(*database, load_campaign(*database, id_in(name))));
  results["database"] = database->file().string();
  reply_json(exchange, results);
}

void ControlApi::analyse(Exchange& exchange, const std::string& name) {
  const SecondLook look = second_look_in(exchange);
  const auto database = service_.read_database();
  Results results = evaluate(*database, load_campaign(*database, id_in(name)), look);
  // Only the store uses the weights of single readings, and they grow with the raw data.
  results.reading_runs.clear();
  for (OtherMeter& other : results.beside) {
    other.reading_runs.clear();
  }
  reply_json(exchange, {{"database", database->file().string()}, {"results", pack_results(results)}});
}

void ControlApi::get_snapshot(Exchange& exchange, const std::string& name) {
  const auto database = service_.read_database();
  const TemporaryFile snapshot;
  write_snapshot(*database, load_campaign(*database, id_in(name)).id, snapshot.path());
  exchange.reply_with_file("application/vnd.sqlite3", snapshot.path());
}

void ControlApi::stream_events(Exchange& exchange, const std::string& name) {
  const std::int64_t id = load_campaign(*service_.read_database(), id_in(name)).id;
  if (const auto job = service_.queue().find_recent(id)) {
    job->follow([&](const std::string& event) { exchange.stream_line(event); }, exchange.stop);
    return;
  }
  const Campaign campaign = load_campaign(*service_.read_database(), id);
  if (campaign.status == CampaignStatus::running) {
    throw Refusal(HttpStatus::conflict, "marked stretches have no events to follow");
  }
  exchange.stream_line(event_line(EndedEvent{campaign}));
}

void ControlApi::stop_campaign(Exchange& exchange, const std::string& name) {
  const auto id = id_in(name);
  const auto job = service_.queue().find(id);
  if (!job) {
    throw Refusal(HttpStatus::conflict, id ? fmt::format("campaign {} is neither running nor queued", *id)
                                           : "no campaign is running");
  }
  service_.queue().stop(job, "");
  job->follow([](const std::string& /*event*/) {}, exchange.stop);
  reply_json(exchange, to_json(job->campaign()));
}

void ControlApi::resume_campaign(Exchange& exchange, const std::string& name) {
  std::optional<int> more_blocks;
  read_body(exchange, {{"blocks", [&](const Setting& value) { more_blocks = read_blocks(value); }}});
  reply_json(exchange, to_json(service_.resume(id_in(name), more_blocks)->campaign()), HttpStatus::accepted);
}

void ControlApi::submit_calibration(Exchange& exchange, const std::string& /*name*/) {
  CalibrationRequest request;
  read_body(exchange, calibration_readers(request));
  Plan plan{.channel = request.channel};
  const auto prepare = [request, &service = service_](const CampaignHost& host,
                                                      const Campaign& campaign) mutable {
    request.channel = request.channel.empty() ? service.config().channel : request.channel;
    return prepare_calibration(request, host, campaign);
  };
  reply_json(exchange, to_json(service_.submit(CampaignKind::calibration, plan, prepare)->campaign()),
             HttpStatus::accepted);
}

void ControlApi::post_mark(Exchange& exchange, const std::string& /*name*/) {
  const Config config = service_.config();
  std::string label;
  std::string channel;
  read_body(exchange, {{"label", [&](const Setting& value) { label = value.text(); }},
                       {"channel", [&](const Setting& value) { channel = value.text(); }}});
  if (config.sources.empty()) {
    throw Refusal(HttpStatus::conflict, config.advice_on_no_source());
  }
  service_.recorder().flush();
  const auto database = service_.open_database();
  conclude_orphans(*database);
  reply_json(exchange, to_json(begin_mark(*database, label, channel, config.channel)));
}

void ControlApi::delete_marks(Exchange& exchange, const std::string& /*name*/) {
  reply_json(exchange, to_json(end_marks(*service_.open_database())));
}

}  // namespace wattbench
