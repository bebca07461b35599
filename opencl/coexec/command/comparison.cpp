#include <numeric>
#include <set>

#include "base/text/text.hpp"
#include "opencl/coexec/command/launcher.hpp"
#include "opencl/coexec/command/statistics_view.hpp"

namespace wattbench::coexec {
namespace {

/// Returns each device's share of the groups. A run without the layer fails, since its device is unknown.
std::vector<Metric> shares_in(const Settings& settings) {
  const std::vector<ProcessorName>& names = settings.devices;
  const std::optional<Statistics> statistics = take_statistics(settings);
  if (!statistics) {
    throw TaskFailure("it did not load the co-execution layer. {}", remedy_for_missed_layer());
  }
  const ByDevice groups = statistics->groups(names.size());
  const double total = std::accumulate(groups.begin(), groups.end(), 0.0);
  if (total == 0) {
    throw TaskFailure("it ran no kernel{}{}", statistics->notes.empty() ? "" : ": ",
                      join(statistics->notes, "; "));
  }
  std::vector<Metric> metrics;
  for (std::size_t index = 0; names.size() > 1 && index < names.size(); ++index) {
    metrics.push_back({.name = "groups on " + label_of(names, index),
                       .unit = "%",
                       .value = 100 * static_cast<double>(groups[index]) / total});
  }
  return metrics;
}

Task task_on(Launcher& launcher, Settings settings, Task task) {
  std::set<std::string> types;
  std::vector<std::string> indices;
  std::vector<std::string> device_names;
  std::vector<std::string> cards;
  for (const ProcessorName& name : settings.devices) {
    const OpenClDevice& device = launcher.devices()[name.device];
    types.insert(device.is_cpu ? "cpu" : "gpu");
    indices.push_back(name.text());
    device_names.push_back(device.name);
    if (!device.is_cpu) {
      cards.push_back(device.pci_address);
    }
  }
  task.name.parameters.insert({{"device", join(device_names, " + ")},
                               {"device_index", join(indices, ",")},
                               {"pci_address", join(cards, ",")},
                               {"device_type", join({types.begin(), types.end()}, "+")}});
  task.variables = launcher.prepare(settings);
  task.more_metrics = [settings] { return shares_in(settings); };
  return task;
}

}  // namespace

std::vector<Task> comparison_tasks(Launcher& launcher, const Settings& together, const Task& program) {
  std::vector<Task> tasks{task_on(launcher, together, program)};
  tasks.front().name.condition = "together";
  for (std::size_t index = 0; index < together.devices.size(); ++index) {
    // Equal parts of one device perform alike when alone, so only the first is measured.
    if (label_of(together.devices, index) == together.devices[index].text()) {
      Task& alone = tasks.emplace_back(
          task_on(launcher, {.devices = {together.devices[index]}, .shows_first_only = true}, program));
      alone.name.condition = fmt::format("device {} alone", together.devices[index].text());
      alone.name.against = tasks.front().name.condition;
    }
  }
  return tasks;
}

}  // namespace wattbench::coexec
