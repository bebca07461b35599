#include <csignal>
#include <thread>

#include "base/os/process_stat.hpp"
#include "cli/commands/commands.hpp"
#include "cli/options/common_options.hpp"
#include "client/fleet/study.hpp"
#include "client/journal.hpp"
#include "client/own_engine.hpp"
#include "client/via_service.hpp"
#include "report/json/results_json.hpp"
#include "store/campaigns/campaigns.hpp"
#include "store/readings/recordings.hpp"

namespace wattbench {
namespace {

/// Presses Ctrl-C for a process, and waits until it has finished with its campaign.
void interrupt_and_wait(int pid, const std::function<bool()>& is_working) {
  if (pid <= 0) {
    throw Failure("the campaign's process is hidden from here; stop it where it was started");
  }
  if (kill(pid, SIGINT) != 0) {
    throw Failure("cannot stop process {}: {}", pid, errno_text());
  }
  while (is_working()) {
    std::this_thread::sleep_for(100ms);
  }
}

Campaign stop_own(Database& database, std::optional<std::int64_t> id) {
  if (const auto run = background_run(database.file());
      run && run->pid && id.value_or(run->campaign) == run->campaign) {
    interrupt_and_wait(
        *run->pid, [&] { return background_run(database.file()).value_or(BackgroundRun{}).pid == run->pid; });
    return load_campaign(*open_own_database(database.file()), run->campaign);
  }
  for (const Campaign& campaign : load_campaigns(database, CampaignStatus::running)) {
    const auto pid = pid_behind(database, campaign.id);
    if (campaign.kind == CampaignKind::record || id.value_or(campaign.id) != campaign.id || !pid) {
      continue;
    }
    if (stat_of(*pid).value_or(ProcessStat{}).name == "wattbenchd") {
      throw InputError("campaign {} belongs to the service; stop it without --db", campaign.id);
    }
    interrupt_and_wait(*pid, [&] { return pid_behind(database, campaign.id).has_value(); });
    return load_campaign(*open_own_database(database.file()), campaign.id);
  }
  throw InputError("{}", id ? fmt::format("campaign {} is not running", *id) : "no campaign is running");
}

int stop(const FleetOptions& options) {
  if (is_for_hosts(options)) {
    return stop_on_hosts(options);
  }
  refuse_study_alone(options);
  const auto service = service_for(options);
  const Json campaign = service
                            ? Json::parse(service->call("POST " + campaign_route(options.campaign) + "/stop"))
                            : to_json(stop_own(*open_own_database(options), options.campaign));
  fmt::print("{}\n", options.json ? to_text(campaign, 2)
                                  : fmt::format("Campaign {} is {}. Any finished blocks are kept.",
                                                campaign.at("campaign").dump(),
                                                campaign.at("status").get<std::string>()));
  return EXIT_SUCCESS;
}

}  // namespace

Command stop_command() {
  return {"stop", "Stop a running or queued campaign, keeping its finished blocks", "wattbench stop",
          with_fleet_options(
              {campaign_argument("A campaign's number (the running one)"), database_option(), json_option()},
              "With --hosts, the study (their latest)"),
          runs(stop)};
}

}  // namespace wattbench
