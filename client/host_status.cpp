#include "client/host_status.hpp"

#include "base/os/identity.hpp"
#include "cli/options/common_options.hpp"
#include "client/journal.hpp"
#include "client/own_database.hpp"
#include "client/own_engine.hpp"
#include "client/via_service.hpp"
#include "daemon/api/messages/status.hpp"
#include "report/json/results_json.hpp"
#include "store/campaigns/campaigns.hpp"
#include "workloads/peer/network_link.hpp"

namespace wattbench {
namespace {

Json own_status(Database& database) {
  Status status{.database = database.file(), .latest = last_ended_campaign(database)};
  for (const Campaign& campaign : load_campaigns(database, CampaignStatus::running)) {
    status.running = campaign;
  }
  // The machine is not free until the background process has ended.
  if (const auto background = background_run(database.file()); background && background->pid) {
    status.running = load_campaign(database, background->campaign);
    status.running->status = CampaignStatus::running;
    status.progress = background->progress;
  }
  return to_json(status);
}

/// Takes the newest of these campaigns that is in the study, if it is newer than `run`.
void choose_run(const Json& campaigns, const Json& status, const std::string& study, Json& run) {
  for (const Json& campaign : campaigns) {
    const Json name = campaign.value("study", Json());
    if (name.is_null() || (name != study && study != latest_study) ||
        campaign.at("host") != this_clock().host ||
        (!run.is_null() && campaign.at("started_s") < run.at("started_s"))) {
      continue;
    }
    const Json& running = status.at("running");
    const bool is_running = !running.is_null() && running.at("uuid") == campaign.at("uuid");
    run = is_running ? running : campaign;
    run["database"] = status.at("service") ? Json(nullptr) : status.at("database");
    run["progress"] = is_running ? status.at("progress") : Json(nullptr);
  }
}

Json status_in_study(const FleetOptions& options, const std::string& study) {
  const ClockName clock = this_clock();
  const auto& given = options.database;
  const auto candidates = given ? std::vector{std::filesystem::absolute(*given)} : own_databases();
  std::filesystem::path file = candidates.front();
  Json status = to_json(Status{.database = file});
  Json run;
  for (const std::filesystem::path& candidate : candidates) {
    if (std::filesystem::exists(candidate)) {
      const auto database = open_own_database(candidate);
      const Json its_status = own_status(*database);
      const Json run_before = run;
      choose_run(campaign_listing(*database).at("campaigns"), its_status, study, run);
      if (candidate == file || run != run_before) {
        file = candidate;
        status = its_status;
      }
    }
  }
  std::optional<ServiceClient> service;
  try {
    service = service_for(options);
  } catch (const Failure& refusal) {
    // A plan with its own sources does not need the service.
    status["warnings"].push_back(refusal.what());
  }
  if (service) {
    status = Json::parse(service->call("GET /v1/status"));
    choose_run(Json::parse(service->call("GET /v1/campaigns")).at("campaigns"), status, study, run);
  }
  status.update({{"host", clock.host},
                 {"boot_id", clock.boot_id},
                 {"addresses", own_addresses()},
                 {"own_database", file.string()},
                 {"run", run}});
  return status;
}

}  // namespace

Json host_status(const FleetOptions& options) {
  if (const auto& study = options.study) {
    return status_in_study(options, *study);
  }
  if (const auto service = service_for(options)) {
    return Json::parse(service->call("GET /v1/status"));
  }
  if (!options.database && !std::filesystem::exists(options.database_file())) {
    throw Failure(
        "no service is running, and there is no ./wattbench.db; start it with `sudo systemctl start "
        "wattbenchd`");
  }
  return own_status(*open_own_database(options));
}

void follow_events(const Json& status, const std::function<void(std::string_view)>& on_event) {
  const Json& campaign = status.at(status.contains("run") ? "run" : "running");
  if (campaign.is_null() || (campaign.at("status") != "running" && campaign.at("status") != "queued")) {
    return;
  }
  const std::int64_t id = campaign.at("campaign");
  const Json database = campaign.value("database", status.at("service") ? Json() : status.at("database"));
  if (database.is_null()) {
    const auto service = ServiceClient::find();
    if (!service) {
      throw Failure("the service has ended");
    }
    service->stream_lines("GET " + campaign_route(id) + "/events", "", on_event);
    return;
  }
  const std::filesystem::path file = database.get<std::string>();
  if (background_run(file).value_or(BackgroundRun{}).campaign != id) {
    throw InputError("campaign {} was started without --detach, and shows its progress only there", id);
  }
  follow_journal(file, on_event);
}

}  // namespace wattbench
