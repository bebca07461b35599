#include "cli/commands/commands.hpp"
#include "cli/next_steps.hpp"
#include "cli/options/common_options.hpp"
#include "client/background.hpp"
#include "client/fleet/study.hpp"
#include "client/interrupt.hpp"
#include "client/own_engine.hpp"
#include "client/via_service.hpp"
#include "engine/session/resuming.hpp"

namespace wattbench {
namespace {

struct ResumeOptions : FleetOptions {
  std::optional<int> more_blocks;
};

int resume(const ResumeOptions& options) {
  const std::optional<int> more_blocks = options.more_blocks;
  if (is_for_hosts(options)) {
    return resume_on_hosts(options, more_blocks);
  }
  refuse_study_alone(options);
  if (const auto service = options.database ? std::nullopt : ServiceClient::find()) {
    const Interrupt interrupt;
    return follow_campaign(*service,
                           service->call("POST " + campaign_route(options.campaign) + "/resume",
                                         more_blocks ? fmt::format(R"({{"blocks": {}}})", *more_blocks) : ""),
                           options, interrupt);
  }
  const Campaign campaign = campaign_to_resume(*open_own_database(options), options.campaign, more_blocks);
  if (options.detach) {
    return run_in_background(stored_plan(campaign), campaign, options.database_file(), options.json);
  }
  const Interrupt interrupt;
  return exit_status_for(host_campaign(stored_plan(campaign), campaign, options.database_file(), options.json,
                                       interrupt.token()),
                         options.database_file());
}

}  // namespace

Command resume_command() {
  return {"resume", "Run the rest of a campaign that was cut short, or add blocks to an inconclusive one",
          "wattbench resume 3",
          with_fleet_options(
              {campaign_argument(),
               {"blocks",
                "N",
                "Add this many to a campaign that is done (as many as should settle it, at most 30)",
                {&ResumeOptions::more_blocks, read_blocks}},
               detach_option(),
               database_option(),
               json_option()},
              "With --hosts, the study (their latest)"),
          runs(resume)};
}

}  // namespace wattbench
