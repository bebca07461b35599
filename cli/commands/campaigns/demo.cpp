#include <unistd.h>

#include <algorithm>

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

/// The demo promises three minutes. A slow machine shows the blocks that it finished by then.
constexpr Nanoseconds time_allowed = 170s;

/// The model watches only this process tree, so that a busy machine still gives a clear picture.
MeterModel demo_model() {
  MeterModel model{.period = 100ms};
  ChannelModel& channel = *model.channels.front();
  channel.watched_pid = getpid();
  // The loads cost more than on a real machine, so that five short blocks can decide the verdicts.
  channel.memory_w_per_gb_s = 6;
  channel.disk_w_per_100_mb_s = 25;
  channel.net_w_per_gbit_s = 20;
  channel.interactions.push_back({{.memory_bytes_per_s = 5e7, .net_bits_per_s = 1e7}, -15});
  return model;
}

/// Returns at most four of the machine's default loads, because a fifth would add a third to the time. The
/// GPU is the first to be dropped.
LoadSpecs demo_loads(const Site& site) {
  auto [loads, omissions] = default_loads(site);
  std::ranges::for_each(omissions, say);
  loads.resize(std::min<std::size_t>(loads.size(), 4));
  return loads;
}

int demo(const CommonOptions& options) {
  Interrupt interrupt;
  const std::jthread timer = interrupt.request_after(time_allowed);
  say("Real loads, measured by a virtual meter. Its model is additive, except that it subtracts 15 W when "
      "the memory and network loads run together.");
  const MeterModel model = demo_model();
  const auto outlet = make_terminal_outlet(std::nullopt);
  const VirtualMeter meter(model, *outlet);

  Plan plan{.label = "demo",
            .sources = {outlet->source()},
            .channel = "P1",
            .timing = {model.period, model.lag},
            .blocks = 5,
            .repeat_disturbed = false,
            .phase = 1200ms};
  plan.site.disks[Site::default_name] = std::filesystem::current_path();
  plan.loads = demo_loads(plan.site);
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
