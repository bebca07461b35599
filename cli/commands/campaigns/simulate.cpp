#include "base/os/output_file.hpp"
#include "base/os/wait.hpp"
#include "cli/options/common_options.hpp"
#include "client/interrupt.hpp"
#include "firmware-bridge/virtual/virtual_meter.hpp"
#include "report/terminal/console.hpp"

namespace wattbench {
namespace {

int simulate(const Arguments& arguments) {
  const Interrupt interrupt;
  const Nanoseconds duration = given_duration(arguments);
  MeterModel model;
  if (const auto file = arguments.get("model")) {
    apply_model_settings(read_toml(*file), model);
  }
  apply_model_settings(
      arguments.settings(
          {{"period", "period"}, {"lag", "lag"}, {"noise", "noise_w"}, {"seed", "seed"}, {"watch", "watch"}}),
      model);
  if (arguments.has("to") && arguments.has("link")) {
    throw InputError("give --to or --link, not both");
  }
  const auto outlet = arguments.has("to") ? make_broker_outlet(*arguments.get("to"), interrupt.token())
                                          : make_terminal_outlet(arguments.get("link"));
  fmt::print("{}\n", outlet->source());
  flush_standard_output();
  say(fmt::format(
      "The virtual meter is running, and its data is marked as simulated. Read it with --source {}",
      outlet->source()));
  const VirtualMeter meter(model, *outlet);
  rest_for(duration, interrupt.token());
  return EXIT_SUCCESS;
}

}  // namespace

Command simulate_command() {
  return {"simulate",
          "Run a virtual meter whose watts follow what this machine does",
          "wattbench simulate --link /tmp/meter & wattbench watch --source serial:/tmp/meter",
          {{"model", "FILE", "A TOML model of each channel's watts (a modest desktop on P1)"},
           {"link", "PATH", "Make this a link to the pseudo-terminal"},
           {"to", "URL", "Publish to mqtt://HOST/emon/NODE instead"},
           {"period", "TIME", "Time between reports (500ms)"},
           {"lag", "TIME", "From the end of a period to its report (30ms)"},
           {"noise", "WATTS", "Standard deviation of each reading (0.6W)"},
           {"watch", "PID", "Follow only this process and its descendants (machine)"},
           {"seed", "N", "Seed of the noise (1)"},
           duration_option()},
          simulate};
}

}  // namespace wattbench
