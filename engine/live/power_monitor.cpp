#include "engine/live/power_monitor.hpp"

#include <utility>

#include "analysis/power-model/attribution.hpp"
#include "analysis/power-model/estimate.hpp"
#include "base/text/error.hpp"
#include "base/text/text.hpp"

namespace wattbench {

PowerMonitor::PowerMonitor(const PowerModel& model, Grouping grouping)
    : model_(model), processes_(grouping, !modelled_devices(model, "disk").empty()), gpus_(model) {}

std::optional<LivePower> PowerMonitor::refresh() {
  const ActivitySample sample = with_presumed_values(activity_.sample());
  std::vector<Consumer> consumers = processes_.sample();
  if (const std::vector<std::string> missing = missing_inputs(model_, sample.values); !missing.empty()) {
    if (!has_estimated_) {
      throw InputError("the model needs counters that cannot be read here: {}. `wattbench doctor` says why",
                       join(missing));
    }
    return std::nullopt;
  }
  has_estimated_ = true;
  const PowerEstimate estimate = estimate_power(model_, sample.values);
  std::vector<EntangledProcesses> entangled =
      gpus_.add_shares(sample, estimate, [this](int pid) { return processes_.find(pid); }, consumers);
  LivePower power = attribute_power(model_, sample, estimate, std::move(consumers));
  power.entangled = std::move(entangled);
  return power;
}

}  // namespace wattbench
