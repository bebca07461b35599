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

int resume(const Arguments& arguments) {
  const auto blocks = arguments.setting("blocks");
  const auto more_blocks = blocks ? std::optional(read_blocks(*blocks)) : std::nullopt;
  if (is_for_hosts(arguments)) {
    return resume_on_hosts(arguments, more_blocks);
  }
  refuse_study_alone(arguments);
  if (const auto service = arguments.has("db") ? std::nullopt : ServiceClient::find()) {
    const Interrupt interrupt;
    return follow_campaign(*service,
                           service->call("POST " + campaign_route(campaign_id(arguments)) + "/resume",
                                         more_blocks ? fmt::format(R"({{"blocks": {}}})", *more_blocks) : ""),
                           arguments, interrupt);
  }
  const Campaign campaign =
      campaign_to_resume(*open_own_database(arguments), campaign_id(arguments), more_blocks);
  if (arguments.has("detach")) {
    return run_in_background(stored_plan(campaign), campaign, database_file(arguments),
                             arguments.has("json"));
  }
  const Interrupt interrupt;
  return exit_status_for(host_campaign(stored_plan(campaign), campaign, database_file(arguments),
                                       arguments.has("json"), interrupt.token()),
                         database_file(arguments));
}

}  // namespace

Command resume_command() {
  return {"resume", "Run the rest of a campaign that was cut short, or add blocks to an inconclusive one",
          "wattbench resume 3",
          with_fleet_options(
              {campaign_argument(),
               {"blocks", "N",
                "Add this many to a campaign that is done (as many as should settle it, at most 30)"},
               detach_option(),
               database_option(),
               json_option()},
              "With --hosts, the study (their latest)"),
          resume};
}

}  // namespace wattbench
