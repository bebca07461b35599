#include "engine/design/standard_plans.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "analysis/phases/alignment.hpp"
#include "base/text/text.hpp"
#include "engine/calibration/meter_check.hpp"
#include "engine/design/designer.hpp"
#include "workloads/loads/model_loads.hpp"

namespace wattbench {
namespace {

constexpr std::string_view standard = "standard-1";
constexpr std::string_view equal_work = "equal-work-1";
constexpr int levels = 4;

LoadSpec load_at(const std::string& plan_name, const LoadSpec& component, int level) {
  return plan_name == standard ? at_level(component, fmt::format("{}%", 100 * level / levels))
                               : at_equal_work(component, level);
}

bool is_laid_out(const Plan& plan) {
  if (plan.name == model_plan) {
    const std::vector<std::string> names = load_names(model_loads(plan.loads).loads);
    return plan.combinations && std::ranges::all_of(plan.loads, [&](const LoadSpec& load) {
             return std::ranges::count(names, load.name) > 0;
           });
  }
  for (std::size_t index = 0; index < plan.loads.size(); ++index) {
    const LoadSpec& load = plan.loads[index];
    if (load.name != load_at(plan.name, load, static_cast<int>(index % levels) + 1).name) {
      return false;
    }
  }
  return plan.combinations && plan.loads.size() % levels == 0;
}

/// A model gains more from many conditions than from long phases, so its plan has short ones.
Nanoseconds model_phase(const MeterTiming& timing) {
  const auto with_six_readings =
      std::chrono::ceil<std::chrono::seconds>(shortest_phase(timing) + 5 * timing.period);
  return timing.on_change ? default_phase(timing)
                          : std::clamp<Nanoseconds>(with_six_readings, 4s, default_phase(timing));
}

/// The plan model tests no verdict, so it runs as many blocks as its time allows.
int model_blocks(const Plan& plan, Nanoseconds block_time) {
  // The rest of the promised 15 minutes, or 8 for a GPU alone, goes to calibration and to the loads' trials.
  const Nanoseconds time_for_blocks = std::ranges::all_of(plan.loads, &LoadSpec::is_on_gpu) ? 6min : 11min;
  return static_cast<int>(std::clamp<std::int64_t>(plan.budget.value_or(time_for_blocks) / block_time, 1, 3));
}

}  // namespace

std::optional<std::string> versioned_plan_name(std::string_view name) {
  for (const std::string_view known : {standard, equal_work, model_plan}) {
    if (equal_ignoring_case(name, known) || equal_ignoring_case(name, known.substr(0, known.rfind('-')))) {
      return std::string(known);
    }
  }
  return std::nullopt;
}

void lay_out_named_plan(Plan& plan) {
  if (is_laid_out(plan)) {
    return;
  }
  for (const LoadSpec& component : plan.loads) {
    if (component.level.is_given()) {
      throw InputError("the plan {} sets the levels itself; write {} without one", plan.name,
                       quote(component.name));
    }
  }
  if (plan.name == model_plan) {
    auto [loads, combinations] = model_loads(plan.loads);
    plan.loads = std::move(loads);
    plan.combinations = plan.combinations.value_or(combinations);
    return;
  }
  LoadSpecs loads;
  LoadSpecs paired;
  for (const LoadSpec& component : plan.loads) {
    for (int level = 1; level <= levels; ++level) {
      loads.push_back(load_at(plan.name, component, level));
    }
    // Two loads at half of a machine's maximum would saturate its cores.
    paired.push_back(load_at(plan.name, component, plan.name == standard ? 1 : 2));
  }
  plan.loads = std::move(loads);
  plan.combinations = plan.combinations.value_or(pairs_of(paired));
}

std::vector<std::string> leave_out_loads(Plan& plan, const ReasonToLeaveOut& reason_for) {
  std::vector<std::string> omissions;
  std::set<std::string> families;
  std::set<std::string> names;
  std::erase_if(plan.loads, [&](const LoadSpec& load) {
    const std::optional<std::string> reason = reason_for(load);
    if (reason && families.insert(load.family).second) {
      omissions.push_back(fmt::format("{} is left out: {}.", load.family, *reason));
    }
    return reason && names.insert(load.name).second;
  });
  if (plan.loads.empty()) {
    throw InputError("no load is left to run. {}", join(omissions, " "));
  }
  std::erase_if(*plan.combinations, [&](const std::string& combination) {
    return std::ranges::any_of(names_joined_in(combination),
                               [&](const std::string& name) { return names.contains(name); });
  });
  return omissions;
}

PlanRules rules_of(const Plan& plan) {
  return plan.name == model_plan ? PlanRules{model_phase, model_blocks, true} : PlanRules{default_phase};
}

}  // namespace wattbench
