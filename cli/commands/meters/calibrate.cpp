#include "cli/commands/commands.hpp"
#include "cli/next_steps.hpp"
#include "cli/options/common_options.hpp"
#include "cli/options/task_command.hpp"
#include "engine/evaluation/supply.hpp"
#include "report/json/results_json.hpp"
#include "report/terminal/views/results_view.hpp"

namespace wattbench {
namespace {

int show_supply_curve(const std::string& file, bool as_json) {
  const SupplyCurve curve = fit_supply_file(file);
  fmt::print("{}\n", as_json ? to_text({{"supply_curve", to_json(curve)}}, 2) : describe(curve));
  return EXIT_SUCCESS;
}

int calibrate(const CommonOptions& options) {
  if (const auto& file = options.supply_curve) {
    return show_supply_curve(*file, options.json);
  }
  Setting settings = options.settings;
  if (options.channel) {
    settings.children.push_back({Setting::Shape::scalar, "channel", "--channel", *options.channel});
  }
  const auto backend = backend_for(options);
  return start_and_show(*backend, options,
                        std::bind_front(&MachineBackend::calibrate, backend.get(), settings));
}

}  // namespace

Command calibrate_command() {
  return {
      "calibrate",
      "Find this machine's channel, and the meter's window, lag, noise and gain",
      "wattbench calibrate --source serial:auto",
      {source_option(),
       channel_option(),
       {"reference", "WATTS",
        "What the channel truly carries now, as in 60W; repeat with 0W and others for offset and curvature",
        Field::setting("reference")},
       {"forget", "", "With --reference, drop the earlier points", Field::setting("forget")},
       {"load", "cpu|gpu[:N]", "What to switch on and off (the GPU for its own sensor, else the CPU)",
        Field::setting("load")},
       {"for", "TIME", "How long to measure (36 periods, and at least 15s)", Field::setting("for")},
       {"supply-curve", "FILE", "Only fit and show a power supply's curve, from its input and output watts",
        &CommonOptions::supply_curve},
       database_option(),
       json_option()},
      runs(calibrate)};
}

}  // namespace wattbench
