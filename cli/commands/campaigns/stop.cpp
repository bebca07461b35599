#include "cli/commands/commands.hpp"
#include "cli/fleet/study.hpp"
#include "cli/options/common_options.hpp"
#include "cli/options/task_command.hpp"
#include "domain/campaign/enum_names.hpp"

namespace wattbench {
namespace {

int stop(const FleetOptions& options) {
  if (is_for_hosts(options)) {
    return stop_on_hosts(options);
  }
  refuse_study_alone(options);
  const Campaign campaign = backend_for(options)->stop(options.campaign);
  fmt::print("{}\n", options.json ? to_text(to_json(campaign), 2)
                                  : fmt::format("Campaign {} is {}. Any finished blocks are kept.",
                                                campaign.id, name_of(campaign.status)));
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
