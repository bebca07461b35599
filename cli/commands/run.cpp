#include "cli/common_options.hpp"
#include "cli/interrupt.hpp"
#include "cli/own_engine.hpp"
#include "cli/via_service.hpp"
#include "daemon/campaign/standard_plans.hpp"
#include "store/campaigns.hpp"

namespace wattbench {
namespace {

/// The plan file, with the options laid over it.
Plan plan_from(const Arguments& arguments) {
  Plan plan;
  if (const auto name = versioned_plan_name(arguments.get("PLAN").value_or(""));
      name && !std::filesystem::is_regular_file(*arguments.get("PLAN"))) {
    plan.name = *name;
  } else if (const auto file = arguments.get("PLAN")) {
    apply_plan_settings(read_toml(*file), plan, std::filesystem::path(*file).parent_path());
  }
  std::map<std::string, std::string> keys{
      {"source", "sources"}, {"disk", "disks"}, {"peer", "peers"}, {"max-write", "max_write"}};
  for (const char* same : {"label", "notes", "channel", "loads", "combinations", "blocks", "budget", "phase",
                           "seed", "margin", "window", "lag", "accuracy"}) {
    keys[same] = same;
  }
  apply_plan_settings(arguments.settings(keys), plan, ".");
  plan.awake &= !arguments.has("no-awake");
  plan.calibrate &= !arguments.has("no-calibrate");
  plan.repeat_disturbed &= !arguments.has("no-repeat");
  plan.supply_curve = given_supply_curve(arguments).value_or(plan.supply_curve);
  return plan;
}

int run(const Arguments& arguments) {
  const Interrupt interrupt;
  const Plan plan = plan_from(arguments);
  if (const auto service = service_for(arguments, !plan.sources.empty())) {
    if (!plan.site.disks.empty() || !plan.site.peers.empty()) {
      throw InputError(
          "the service uses only the disks and peers in its own configuration; name one of those in the "
          "load, as in "
          "disk:nvme, or work without the service by giving --source");
    }
    return follow_campaign(*service, service->call("POST /v1/campaigns", plan_to_json(plan)), arguments,
                           interrupt);
  }
  return exit_status_for(host_campaign(plan, new_campaign(CampaignKind::run), database_file(arguments),
                                       arguments.has("json"), interrupt.token())
                             .campaign);
}

}  // namespace

Command run_command() {
  return {
      "run", "Run a campaign: the watts of each load, and whether they add up",
      "wattbench run --source serial:/dev/ttyUSB0 --channel P1 --loads cpu@50%,disk@100MB/s",
      with_timing_options(
          {{"PLAN", "", "A TOML plan, or a named one: standard or equal-work; options override it"},
           source_option(),
           channel_option(),
           {"loads", "LIST", "COMPONENT[.KIND][:DEVICE][@LEVEL],... (whatever this machine has)", true},
           {"combinations", "LIST", "As in cpu+disk (every pair, and all together where that fits)", true},
           {"blocks", "N",
            "Run each condition exactly this often (until every verdict is decided, at most 30)"},
           {"budget", "TIME", "The longest that it may take to decide (3h)"},
           {"phase", "TIME", "How long it runs each time (10s, or more for a slow meter)"},
           {"seed", "N", "Fixes the random order (a new one, which is stored)"},
           margin_option(),
           {"no-awake", "", "Leave out the awake baselines"},
           {"no-calibrate", "", "With no timing known, assume the meter's and do not fit it"},
           {"no-repeat", "", "Do not repeat a phase that other programs disturbed"},
           supply_curve_option(),
           {"disk", "[NAME=]FOLDER", "Where disk loads put their scratch file (the current folder)", true},
           {"peer", "[NAME=]HOST[:PORT]", "A machine that runs `iperf3 -s`, for net loads", true},
           {"max-write", "SIZE", "The most that a campaign may write (50GB)"},
           label_option(),
           notes_option(),
           detach_option(),
           database_option(),
           json_option()}),
      run};
}

}  // namespace wattbench
