#include "daemon/private_service.hpp"

#include <fcntl.h>

#include <iostream>

#include "base/os/signals.hpp"
#include "daemon/api/control_api.hpp"
#include "engine/design/commands.hpp"
#include "engine/session/campaign_run.hpp"
#include "engine/session/conclusion.hpp"
#include "machine/campaign_lock.hpp"
#include "store/campaigns/campaigns.hpp"
#include "store/readings/recordings.hpp"

namespace wattbench {
namespace {

void run_one_campaign(const std::filesystem::path& file, const Notice& notice) {
  std::stop_source stop;
  const SignalThread signals({SIGTERM, SIGINT, SIGHUP}, [&](int /*signal*/) { stop.request_stop(); });
  Campaign campaign = unpack_results(Json::parse(std::cin)).campaign;
  if (runs_commands(campaign)) {
    throw InputError("{}", no_commands_in_service);
  }
  const Plan plan = stored_plan(campaign);
  const CampaignLock lock = CampaignLock::take();
  FileDescriptor socket = lock.listen();
  Preparation prepare = plan_run(plan, plan.site);
  std::vector<NamedSource> sources = open_sources(plan.sources);

  Database database(file, Database::Access::durable);
  recover(database);
  const std::string log_name = file.string() + ".log";
  const FileDescriptor log(
      open(log_name.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW | O_CLOEXEC, 0666));
  if (dup2(log.get(), STDERR_FILENO) < 0) {
    throw Failure("cannot write to {}", log_name);
  }
  const FileDescriptor announcement = announce_campaign(database, campaign.uuid);
  campaign.status = CampaignStatus::running;
  campaign.reason.clear();
  save_campaign(database, campaign);

  const auto job = std::make_shared<Job>(campaign, std::move(prepare));
  const std::stop_callback on_stop(stop.get_token(), [&] { job->request_stop(""); });
  // The database is the user's, so none of its readings are pruned.
  Service service({.database = std::filesystem::absolute(file), .sources = plan.sources, .retention = {}},
                  notice, {job, std::move(sources)});
  const auto serve_owner = [&service](Exchange& exchange) {
    // An abstract socket has no permissions, so anyone can connect.
    if ((exchange.client_uid != geteuid() && exchange.client_uid != 0) || exchange.method != "GET") {
      throw Refusal(HttpStatus::forbidden, "only the user who started this campaign can follow it");
    }
    answer_request(service, exchange);
  };
  const HttpServer server(std::move(socket), serve_owner, notice);
  std::cout << to_text(to_json(campaign)) << '\n' << std::flush;
  job->follow([](const std::string& /*event*/) {}, {});
  service.shut_down();
}

}  // namespace

void serve_privately(const std::filesystem::path& database_file, const Notice& notice) {
  if (daemon(1, 1) != 0) {
    throw Failure("cannot leave the terminal: {}", errno_text());
  }
  try {
    run_one_campaign(database_file, notice);
  } catch (const std::exception& error) {
    const bool is_bad_input = dynamic_cast<const InputError*>(&error) != nullptr;
    std::cout << to_text({{"error", error.what()}, {"bad_input", is_bad_input}}) << '\n' << std::flush;
    throw;
  }
}

}  // namespace wattbench
