#include "analysis/coverage.hpp"

#include <algorithm>
#include <iterator>
#include <set>

#include "core/json.hpp"
#include "core/sweep_names.hpp"
#include "core/text.hpp"

namespace wattbench {
namespace {

/// By driver, since a server's console adapter is listed too.
bool has_cards_alike(const Campaign& campaign) {
  const Json machine = Json::parse(campaign.machine, nullptr, false);
  if (!machine.contains("gpus")) {
    return false;
  }
  std::set<std::string> drivers;
  return std::ranges::any_of(machine.at("gpus"), [&](const Json& gpu) {
    return gpu.contains("driver") && gpu.at("driver").is_string() &&
           !drivers.insert(gpu.at("driver").get<std::string>()).second;
  });
}

std::vector<TaskName> task_names_in(const Results& results) {
  std::vector<TaskName> names;
  std::ranges::transform(results.work.tasks, std::back_inserter(names), &TaskRow::task);
  return names;
}

}  // namespace

Coverage::Coverage(const Campaign& campaign, std::span<const TaskName> tasks) {
  if (!is_gpu_sensor(campaign.channel.source)) {
    sees_gpu_ = !campaign.channel.source.starts_with("rapl:");
    return;
  }
  // A benchmark numbers its device, and a sweep names it.
  std::set<std::string> gpus;
  for (const TaskName& task : tasks) {
    if (task.parameter(sweep::parameter::device_type) == "gpu") {
      gpus.insert(task.parameter(campaign.kind == CampaignKind::sweep ? sweep::parameter::processor
                                                                      : "device_index"));
    }
  }
  sees_cpu_ = false;
  sees_gpu_ = gpus.size() == 1;
  may_be_another_card_ = sees_gpu_ && has_cards_alike(campaign);
}

Coverage::Coverage(const Results& results) : Coverage(results.campaign, task_names_in(results)) {}

bool Coverage::sees(const TaskName& task) const {
  return std::ranges::all_of(
      split(task.parameter(sweep::parameter::device_type), '+'),
      [this](const std::string& type) { return type == "gpu" ? sees_gpu_ : sees_cpu_; });
}

}  // namespace wattbench
