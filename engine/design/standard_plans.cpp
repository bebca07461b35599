#include "engine/design/standard_plans.hpp"

#include <utility>

#include "base/text/text.hpp"
#include "engine/design/designer.hpp"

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
  for (std::size_t index = 0; index < plan.loads.size(); ++index) {
    const LoadSpec& load = plan.loads[index];
    if (load.name != load_at(plan.name, load, static_cast<int>(index % levels) + 1).name) {
      return false;
    }
  }
  return plan.combinations && plan.loads.size() % levels == 0;
}

}  // namespace

std::optional<std::string> versioned_plan_name(std::string_view name) {
  for (const std::string_view known : {standard, equal_work}) {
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
  LoadSpecs loads;
  LoadSpecs paired;
  for (const LoadSpec& component : plan.loads) {
    if (component.level.is_given()) {
      throw InputError("the plan {} sets the levels itself; write {} without one", plan.name,
                       quote(component.name));
    }
    for (int level = 1; level <= levels; ++level) {
      loads.push_back(load_at(plan.name, component, level));
    }
    // Two loads at half of a machine's maximum would saturate its cores.
    paired.push_back(load_at(plan.name, component, plan.name == standard ? 1 : 2));
  }
  plan.loads = std::move(loads);
  plan.combinations = plan.combinations.value_or(pairs_of(paired));
}

}  // namespace wattbench
