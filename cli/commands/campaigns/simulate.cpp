#include "base/os/output_file.hpp"
#include "base/os/wait.hpp"
#include "cli/commands/commands.hpp"
#include "cli/options/common_options.hpp"
#include "client/interrupt.hpp"
#include "firmware-bridge/virtual/virtual_meter.hpp"
#include "report/terminal/console.hpp"

namespace wattbench {
namespace {

struct SimulateOptions : CommonOptions {
  std::optional<std::string> model;
  std::optional<std::string> link;
  std::optional<std::string> broker;
};

int simulate(const SimulateOptions& options) {
  const Interrupt interrupt;
  const Nanoseconds duration = options.duration;
  MeterModel model;
  if (const auto& file = options.model) {
    apply_model_settings(read_toml(*file), model);
  }
  apply_model_settings(options.settings, model);
  if (options.broker && options.link) {
    throw InputError("give --to or --link, not both");
  }
  const auto outlet = options.broker ? make_broker_outlet(*options.broker, interrupt.token())
                                     : make_terminal_outlet(options.link);
  fmt::print("{}\n", outlet->source());
  flush_standard_output();
  say(fmt::format(
      "The virtual meter is running, and its data is marked as simulated. Read it with --source {}",
      outlet->source()));
  const VirtualMeter meter(model, *outlet);
  try_sleep_for(duration, interrupt.token());
  return EXIT_SUCCESS;
}

}  // namespace

Command simulate_command() {
  return {
      "simulate",
      "Run a virtual meter whose watts follow what this machine does",
      "wattbench simulate --link /tmp/meter & wattbench watch --source serial:/tmp/meter",
      {{"model", "FILE", "A TOML model of each channel's watts (a modest desktop on P1)",
        &SimulateOptions::model},
       {"link", "PATH", "Make this a link to the pseudo-terminal", &SimulateOptions::link},
       {"to", "URL", "Publish to mqtt://HOST/emon/NODE instead", &SimulateOptions::broker},
       {"period", "TIME", "Time between reports (500ms)", Field::setting("period")},
       {"lag", "TIME", "From the end of a period to its report (30ms)", Field::setting("lag")},
       {"noise", "WATTS", "Standard deviation of each reading (0.6W)", Field::setting("noise_w")},
       {"watch", "PID", "Follow only this process and its descendants (machine)", Field::setting("watch")},
       {"seed", "N", "Seed of the noise (1)", Field::setting("seed")},
       duration_option()},
      runs(simulate)};
}

}  // namespace wattbench
