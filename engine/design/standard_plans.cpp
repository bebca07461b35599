#include "engine/design/standard_plans.hpp"

#include <algorithm>
#include <array>

#include "base/text/text.hpp"
#include "domain/campaign/condition.hpp"
#include "engine/design/planner.hpp"

namespace wattbench {
namespace {

constexpr std::string_view standard = "standard-1";
constexpr std::string_view equal_work = "equal-work-1";
constexpr int levels = 4;

/// A quarter of the highest rate, which a Raspberry Pi 4 is meant to manage.
struct EqualRate {
  std::string_view component;
  std::string_view kind;
  double step;
  std::string_view unit;
};

/// stress-ng holds a share of the time and not a rate of work, so the CPU's load is our own.
constexpr std::array equal_rates{EqualRate{"cpu", ".fma", 2.5, "GFLOP/s"},
                                 EqualRate{"memory", "", 0.5, "GB/s"}, EqualRate{"disk", "", 10, "MB/s"},
                                 EqualRate{"net", "", 100, "Mbit/s"}, EqualRate{"gpu", "", 25, "GFLOP/s"}};

std::string load_at(const std::string& plan_name, const std::string& component, int level) {
  if (plan_name == standard) {
    return fmt::format("{}@{}%", component, 100 * level / levels);
  }
  const LoadName name = split_load_name(component);
  const auto* rate = std::ranges::find(equal_rates, name.component, &EqualRate::component);
  if (rate == equal_rates.end()) {
    throw InputError("{} is not a component; they are cpu, memory, disk, net and gpu", quote(component));
  }
  return fmt::format("{}{}@{:g}{}", component, name.kind.empty() ? rate->kind : "", rate->step * level,
                     rate->unit);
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

bool is_laid_out(const Plan& plan) {
  for (std::size_t index = 0; index < plan.loads.size(); ++index) {
    const std::string& load = plan.loads[index];
    if (load != load_at(plan.name, load.substr(0, load.find('@')), static_cast<int>(index % levels) + 1)) {
      return false;
    }
  }
  return plan.combinations && plan.loads.size() % levels == 0;
}

void lay_out_named_plan(Plan& plan, const std::vector<std::string>& components) {
  std::vector<std::string> loads;
  std::vector<std::string> paired;
  for (const std::string& component : components) {
    if (component.find('@') != std::string::npos) {
      throw InputError("the plan {} sets the levels itself; write {} without one", plan.name,
                       quote(component));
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
