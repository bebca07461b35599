#include "tests/support/simple_model.hpp"

#include <unistd.h>

#include "base/os/identity.hpp"
#include "engine/model/machine_model.hpp"
#include "formats/models/model_file.hpp"
#include "machine/description.hpp"

namespace wattbench::test {

PowerModel simple_model(double idle_w, double busy_thread_w) {
  const auto threads = static_cast<double>(sysconf(_SC_NPROCESSORS_ONLN));
  PowerModel model;
  model.idle_w = idle_w;
  model.terms.push_back({.inputs = {"cpu.busy_threads"},
                         .component = "cpu",
                         .curve = {{0, 0}, {threads, threads * busy_thread_w}}});
  model.seen["cpu.busy_threads"] = {0, threads};
  model.mean_error = 0.03;
  model.worst_error = 0.06;
  model.stated_error = 0.08;
  model.groups = {"idle", "cpu@10%", "cpu@40%", "cpu@70%", "cpu@100%"};
  model.hardware = hardware_in(describe_machine({}, false));
  model.host = this_clock().host;
  model.meter = {.scope = MeterScope::wall, .identity = "serial:/dev/ttyUSB0, input P1"};
  model.covers = "all that its clamp or plug feeds, at the wall";
  return model;
}

std::filesystem::path write_model(const Workspace& workspace, const PowerModel& model,
                                  const std::string& name) {
  return workspace.write(name, model_to_text(model));
}

void write_latest_model(const Workspace& workspace, const PowerModel& model) {
  write_model(workspace, model, "state/wattbench/model-" + this_clock().host + ".json");
}

}  // namespace wattbench::test
