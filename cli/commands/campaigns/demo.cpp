#include <unistd.h>

#include "cli/commands/commands.hpp"
#include "cli/options/common_options.hpp"
#include "cli/options/task_command.hpp"
#include "client/interrupt.hpp"
#include "firmware-bridge/virtual/virtual_meter.hpp"
#include "report/terminal/console.hpp"
#include "report/terminal/views/results_view.hpp"
#include "workloads/loads/catalogue.hpp"

namespace wattbench {
namespace {

/// The demo promises a minute. A slow machine shows the blocks that it finished by this time.
constexpr Nanoseconds demo_time_allowed = 56s;

constexpr double planted_interaction_w = -10;

/// The model watches only this process tree, so that a busy machine still gives a clear picture.
MeterModel demo_model() {
  MeterModel model{.period = 100ms};
  ChannelModel& channel = *model.channels.front();
  channel.watched_pid = getpid();
  // The loads are light, so that any machine can hold them. These costs give them a desktop's watts: 9 W for
  // the disk, 7 W for the network and 12 W for the memory.
  channel.disk_w_per_100_mb_s = 45;
  channel.net_w_per_gbit_s = 35;
  channel.memory_w_per_gb_s = 24;
  // Only two of those three loads are run.
  channel.interactions = {{{.disk_bytes_per_s = 4e6, .net_bits_per_s = 2e7}, planted_interaction_w},
                          {{.memory_bytes_per_s = 2e7, .disk_bytes_per_s = 4e6}, planted_interaction_w},
                          {{.memory_bytes_per_s = 2e7, .net_bits_per_s = 2e7}, planted_interaction_w}};
  return model;
}

/// A fourth load would not fit in the time.
constexpr std::size_t demo_load_count = 3;

/// The loads are in the order of how quickly they start. The last runs only in place of one that cannot.
LoadSpecs demo_loads(const Site& site) {
  LoadSpecs loads;
  for (const char* name : {"cpu.fma@25%", "net.loopback@200Mbit/s", "disk@20MB/s", "memory@500MB/s"}) {
    try {
      if (const LoadSpec load = parse_load(name); loads.size() < demo_load_count) {
        make_driver(load, site);
        loads.push_back(load);
      }
    } catch (const Failure& error) {
      say(fmt::format("{} is left out: {}.", name, error.what()));
    }
  }
  return loads;
}

std::string demo_introduction(const LoadSpecs& loads) {
  const std::string start = "Real loads, measured by a virtual meter. Its model is additive";
  return loads.size() < demo_load_count
             ? start + "."
             : fmt::format("{}, except that it subtracts {:g} W when the {} and {} loads run together.",
                           start, -planted_interaction_w, loads[1].component, loads[2].component);
}

int demo(const CommonOptions& options) {
  Interrupt interrupt;
  const std::jthread timer = interrupt.request_after(demo_time_allowed);
  const MeterModel model = demo_model();
  const auto outlet = make_terminal_outlet(std::nullopt);
  const VirtualMeter meter(model, *outlet);

  Plan plan{.label = "demo",
            .sources = {outlet->source()},
            .channel = "P1",
            .timing = {model.period, model.lag},
            .awake = false,
            .blocks = 4,
            .repeat_disturbed = false,
            .phase = 500ms,
            .margin = {.least_w = 3}};
  plan.site.disks[Site::default_name] = std::filesystem::current_path();
  plan.loads = demo_loads(plan.site);
  if (const LoadSpecs& loads = plan.loads; loads.size() == demo_load_count) {
    // One pair adds up and one does not. A busy machine has no time for the other combinations.
    plan.combinations =
        std::vector{condition_of({loads[0], loads[1]}).name, condition_of({loads[1], loads[2]}).name};
  }
  say(demo_introduction(plan.loads));
  const auto backend = make_local_backend({options.database});
  const auto [results, database] =
      backend->results(backend->submit(plan, show_event, interrupt.token()).id, std::nullopt);
  print_results(results, database, options.json);
  fmt::print(options.json ? stderr : stdout, "\nWith a real meter:\n  wattbench run --source serial:auto\n");
  return results.superposition.empty() || results.campaign.status == CampaignStatus::failed ? EXIT_FAILURE
                                                                                            : EXIT_SUCCESS;
}

}  // namespace

Command demo_command() {
  return {"demo",
          "A short campaign of real loads against the virtual meter",
          "wattbench demo",
          {database_option(), json_option()},
          runs(demo)};
}

}  // namespace wattbench
