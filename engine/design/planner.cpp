#include "engine/design/planner.hpp"

#include <algorithm>
#include <random>
#include <set>

#include "base/text/limits.hpp"
#include "base/text/text.hpp"
#include "domain/campaign/condition.hpp"

namespace wattbench {
namespace {

void check_phase_count(std::size_t conditions, int blocks) {
  if (conditions * static_cast<std::size_t>(blocks) > limits::phases_per_campaign) {
    throw InputError("{} conditions in each of {} blocks are past the limit of 100,000 phases for a campaign",
                     conditions, blocks);
  }
}

void check_combinations(const std::vector<std::string>& combinations, const std::set<std::string>& loads) {
  std::set<std::set<std::string>> seen;
  for (const std::string& combination : combinations) {
    const std::vector<std::string> parts = split(combination, '+');
    const std::set<std::string> distinct(parts.begin(), parts.end());
    if (parts.size() < 2 || distinct.size() != parts.size() || !std::ranges::includes(loads, distinct)) {
      throw InputError(
          "the combination {} must join two or more of the plan's loads with +, each written as there",
          quote(combination));
    }
    if (!seen.insert(distinct).second) {
      throw InputError("the combination {} is named twice", quote(combination));
    }
  }
}

}  // namespace

void check_design(const Plan& plan) {
  std::set<std::string> loads;
  for (const std::string& load : plan.loads) {
    if (is_baseline(to_lower(load))) {
      throw InputError("{} is a baseline, which every campaign has; leave it out of the loads", load);
    }
    if (load.find('+') != std::string::npos) {
      throw InputError("{} is a combination; separate the loads with commas, and every pair is run",
                       quote(load));
    }
    if (!loads.insert(load).second) {
      throw InputError("the load {} is named twice", quote(load));
    }
  }
  if (plan.combinations) {
    check_combinations(*plan.combinations, loads);
  } else {
    // Before the pairs are listed, since there may be very many.
    check_phase_count(loads.size() * (loads.size() + 1) / 2, plan.last_block());
  }
  check_phase_count(conditions_of(plan).size(), plan.last_block());
}

std::vector<std::string> pairs_of(const std::vector<std::string>& loads) {
  std::vector<std::string> pairs;
  for (std::size_t first = 0; first < loads.size(); ++first) {
    for (std::size_t second = first + 1; second < loads.size(); ++second) {
      pairs.push_back(loads[first] + "+" + loads[second]);
    }
  }
  return pairs;
}

std::vector<std::string> conditions_of(const Plan& plan) {
  std::set<std::string> waking{std::string(awake_condition)};
  std::vector<std::string> combinations;
  for (const std::string& combination : plan.combinations ? *plan.combinations : pairs_of(plan.loads)) {
    const std::vector<std::string> loads = loads_of(combination);
    combinations.push_back(join(loads, "+"));
    if (loads.size() == 2) {
      waking.insert(waking_baseline(loads[0], loads[1]));
    }
  }
  std::vector<std::string> conditions{std::string(idle_condition)};
  if (plan.awake) {
    conditions.insert(conditions.end(), waking.begin(), waking.end());
  }
  conditions.insert(conditions.end(), plan.loads.begin(), plan.loads.end());
  conditions.insert(conditions.end(), combinations.begin(), combinations.end());
  return conditions;
}

std::vector<std::string> loads_needed(const Plan& plan) {
  std::vector<std::string> loads = conditions_of(plan);
  std::erase_if(loads, [](const std::string& condition) { return loads_of(condition).size() != 1; });
  return loads;
}

std::optional<Block> Planner::next_block() {
  if (next_ > rule_.last_block) {
    return std::nullopt;
  }
  if (!seed_) {
    return Block{next_++, conditions_};
  }
  std::seed_seq seeds{*seed_, static_cast<std::uint32_t>(next_)};
  std::mt19937 random(seeds);
  Block block{next_++, conditions_, static_cast<std::uint32_t>(random())};
  std::ranges::shuffle(block.conditions, random);
  return block;
}

}  // namespace wattbench
