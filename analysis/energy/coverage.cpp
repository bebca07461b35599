#include "analysis/energy/coverage.hpp"

#include <algorithm>
#include <iterator>
#include <set>

#include "analysis/energy/task_runs.hpp"
#include "analysis/stats/statistics.hpp"
#include "base/text/json.hpp"
#include "base/text/text.hpp"
#include "domain/campaign/condition.hpp"
#include "domain/results/work_results.hpp"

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

/// A smaller rise may be the card's own drift. Merely opening a context raises its power by far more.
constexpr double least_rise_of_working_card = 0.02;

bool stayed_at_idle(const TaskRuns& task, const Results& results) {
  const ProfileRow* idle = results.find(std::string(idle_condition));
  return idle != nullptr && std::ranges::any_of(task.runs, [&](const TaskRun& run) {
           return run.watts < idle->watts * (1 + least_rise_of_working_card);
         });
}

/// A driver may keep all its threads spinning between short launches, whatever its sub-device.
bool used_more_cores_than_given(const TaskRuns& task) {
  const auto excess_cores = [](const TaskRun& run) {
    const std::vector<Metric>& metrics = run.phase->metrics;
    const auto busy = std::ranges::find(metrics, busy_cores_metric, &Metric::name);
    const auto given = std::ranges::find(metrics, cores_metric, &Metric::name);
    return busy != metrics.end() && given != metrics.end() ? busy->value - given->value : 0;
  };
  return std::ranges::any_of(task.runs, [](const TaskRun& run) { return run.watts.has_value(); }) &&
         mean_by(task.runs, excess_cores) > spare_busy_cores;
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

bool has_unseen_load(const SourceInfo& info, const LoadSpecs& loads) {
  return info.is_tied_to_a_processor() && std::ranges::any_of(loads, [&](const LoadSpec& load) {
           return load.is_on_gpu() ? !info.is_tied_to_a_card()
                                   : load.part == LoadedPart::peripheral ||
                                         (load.part != LoadedPart::unknown && !info.sees_cpu());
         });
}

void withhold_unsound_runs(const Coverage& coverage, std::span<const TaskName> tasks,
                           std::map<std::string, TaskRuns>& runs, Results& results) {
  // A sweep explains point by point what failed, and what its meter misses.
  const bool is_sweep = results.campaign.traits().is_sweep;
  std::set<std::int64_t> withheld_phases;
  const auto withhold_energy = [&](TaskRuns& task) {
    for (TaskRun& run : task.runs) {
      run.watts.reset();
      withheld_phases.insert(run.phase->id);
    }
  };
  std::vector<std::string> unseen;
  std::vector<std::string> overrunning;
  for (const TaskName& task : tasks) {
    TaskRuns& own = runs[task.condition];
    if (!is_sweep && !own.failures.empty()) {
      withhold_energy(own);
      own.runs.clear();
    }
    const bool is_seen = coverage.sees(task);
    if (!own.runs.empty() && (!is_seen || (coverage.may_be_another_card() && stayed_at_idle(own, results)))) {
      withhold_energy(own);
      if (is_seen || !is_sweep) {
        unseen.push_back(task.condition);
      }
    }
    if (is_sweep && used_more_cores_than_given(own)) {
      withhold_energy(own);
      overrunning.push_back(task.condition);
    }
  }
  std::erase_if(results.work.phases,
                [&](const PhaseEnergy& energy) { return withheld_phases.contains(energy.phase_id); });
  const std::string& source = results.campaign.channel.source;
  if (!unseen.empty()) {
    results.warnings.push_back({WarningCode::processor_not_metered, unseen, {{"source", source}}});
  }
  if (!overrunning.empty()) {
    results.warnings.push_back({WarningCode::too_many_cores, overrunning});
  }
  if (coverage.may_be_another_card()) {
    results.warnings.push_back({WarningCode::unknown_gpu, {source}});
  }
}

}  // namespace wattbench
