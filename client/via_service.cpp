#include "client/via_service.hpp"

#include <fstream>

#include "base/os/temporary_file.hpp"
#include "base/text/text.hpp"
#include "cli/next_steps.hpp"
#include "client/own_engine.hpp"
#include "daemon/api/messages/status.hpp"
#include "report/terminal/console.hpp"
#include "report/terminal/views/results_view.hpp"
#include "store/campaigns/campaigns.hpp"

namespace wattbench {
namespace {

/// The last event, or nothing if a stop was requested first.
std::optional<Json> await_end(const ServiceClient& service, std::int64_t id, const std::stop_token& stop,
                              bool shows_events) {
  std::optional<Json> ended;
  service.stream_lines(
      "GET " + campaign_route(id) + "/events", "",
      [&](std::string_view line) {
        if (Json event = Json::parse(line); event.at("event") == "ended") {
          ended = std::move(event);
        } else if (shows_events) {
          show_event(line);
        }
      },
      stop);
  return ended;
}

}  // namespace

void show_event(std::string_view line) {
  const Json event = Json::parse(line);
  if (event.at("event") == "notice") {
    say(event.at("message"));
  } else if (event.at("event") == "progress") {
    show_progress(progress_from(event.at("progress")));
  } else if (event.at("event") == "queued" && event.at("ahead") > 0) {
    say(fmt::format("It waits behind {}.", count_of(event.at("ahead"), "other campaign")));
  }
}

std::optional<ServiceClient> service_for(const CommonOptions& options, bool has_own_source) {
  auto service =
      has_own_source || options.database || !options.sources.empty() ? std::nullopt : ServiceClient::find();
  if (!service && options.detach) {
    throw InputError(
        "--detach needs the service, or a meter: start it with `sudo systemctl start wattbenchd` and give no "
        "--db, or give --source");
  }
  return service;
}

std::string campaign_route(std::optional<std::int64_t> id) {
  return "/v1/campaigns/" + (id ? std::to_string(*id) : "latest");
}

void save_snapshot(const ServiceClient& service, std::optional<std::int64_t> id,
                   const std::filesystem::path& path) {
  std::ofstream file(path, std::ios::binary);
  service.stream("GET " + campaign_route(id) + "/snapshot", "",
                 [&](std::string_view bytes) { file << bytes; });
  if (!file.flush()) {
    throw Failure("cannot write {}: {}", path.string(), errno_text());
  }
}

std::string service_database(const ServiceClient& service) {
  return Json::parse(service.call("GET /v1/status")).at("database");
}

LocatedResults service_results(const ServiceClient& service, std::optional<std::int64_t> id,
                               const SecondLook& look) {
  const TemporaryFile snapshot;
  save_snapshot(service, id, snapshot.path());
  Database database(snapshot.path(), Database::Access::read_only);
  return {evaluate(database, load_campaigns(database).at(0), look), service_database(service)};
}

LocatedResults results_of(const CommonOptions& options, std::optional<std::int64_t> id,
                          const SecondLook& look) {
  if (const auto service = service_for(options)) {
    return service_results(*service, id, look);
  }
  const auto database = open_own_database(options);
  return {evaluate(*database, load_campaign(*database, id), look), database->file()};
}

int follow_campaign(const ServiceClient& service, const std::string& reply, const CommonOptions& options,
                    const Interrupt& interrupt) {
  const Json queued = Json::parse(reply);
  const std::int64_t id = queued.at("campaign");
  if (options.detach) {
    fmt::print(
        "{}\n",
        options.json
            ? to_text(queued, 2)
            : fmt::format(
                  "Campaign {0} is queued. See `wattbench status`, and later `wattbench results {0}`.", id));
    return EXIT_SUCCESS;
  }

  say(fmt::format("Campaign {} is with the service. Ctrl-C stops it; logging out does not.", id));
  auto ended = await_end(service, id, interrupt.token(), true);
  if (!ended && !interrupt.is_from_keyboard()) {
    throw Failure("no longer following campaign {}, which goes on in the service", id);
  }
  if (!ended) {
    try {
      service.call("POST " + campaign_route(id) + "/stop");
    } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): it has just ended by itself
    }
    ended = await_end(service, id, {}, false);
  }
  if (ended.value().at("bad_input")) {
    throw InputError("{}", ended->at("campaign").at("reason").get<std::string>());
  }
  const auto [results, database] = service_results(service, id, {});
  print_results(results, database, options.json);
  return exit_status_for(results, std::nullopt);
}

}  // namespace wattbench
