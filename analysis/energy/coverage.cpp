#include "analysis/energy/coverage.hpp"

#include <algorithm>
#include <iterator>
#include <set>

#include "base/text/json.hpp"
#include "base/text/text.hpp"
#include "domain/results/task_processor.hpp"

namespace wattbench {
namespace {

/// A container's PCI bus may lack a card that OpenCL lists, and OpenCL lists no card that lacks its driver.
bool has_several_gpus(const Campaign& campaign) {
  const Json machine = Json::parse(campaign.machine, nullptr, false);
  const auto has_several = [&](const char* list, const auto& is_gpu) {
    return machine.contains(list) &&
           std::count_if(machine.at(list).begin(), machine.at(list).end(), is_gpu) > 1;
  };
  return has_several("gpus",
                     [](const Json& gpu) {
                       return gpu.contains("driver") && gpu.at("driver").is_string() &&
                              is_compute_driver(gpu.at("driver").get<std::string>());
                     }) ||
         has_several("opencl_devices", [](const Json& device) {
           return device.contains("is_cpu") && device.at("is_cpu") == false;
         });
}

std::vector<TaskName> task_names_in(const Results& results) {
  std::vector<TaskName> names;
  std::ranges::transform(results.work.tasks, std::back_inserter(names), &TaskRow::task);
  return names;
}

}  // namespace

Coverage::Coverage(const Campaign& campaign, std::span<const TaskName> tasks) : info_(campaign.channel.info) {
  if (!info_.is_tied_to_a_card()) {
    return;
  }
  if (!info_.device.empty()) {
    trusts_unknown_card_ = !has_several_gpus(campaign);
    return;
  }
  std::set<std::string> gpus;
  for (const TaskName& task : tasks) {
    if (task.parameter(device_type_parameter) == "gpu") {
      gpus.insert(task.parameter(task.parameters.contains(device_index_parameter) ? device_index_parameter
                                                                                  : processor_parameter));
    }
  }
  trusts_unknown_card_ = gpus.size() == 1;
  may_be_another_card_ = trusts_unknown_card_ && has_several_gpus(campaign);
}

Coverage::Coverage(const Results& results) : Coverage(results.campaign, task_names_in(results)) {}

bool Coverage::sees(const TaskName& task) const {
  const bool sees_gpus = std::ranges::all_of(
      split(task.parameter(pci_address_parameter), ','),
      [this](const std::string& card) { return info_.sees_gpu(card, trusts_unknown_card_); });
  return std::ranges::all_of(split(task.parameter(device_type_parameter), '+'), [&](const std::string& type) {
    return type == "gpu" ? sees_gpus : info_.sees_cpu();
  });
}

}  // namespace wattbench
