#include "engine/design/designer.hpp"

#include <algorithm>
#include <iterator>
#include <random>
#include <set>
#include <utility>

#include "analysis/energy/coverage.hpp"
#include "base/text/limits.hpp"
#include "base/text/quantity.hpp"
#include "base/text/text.hpp"
#include "engine/calibration/meter_check.hpp"
#include "engine/design/commands.hpp"
#include "engine/design/peers.hpp"
#include "engine/design/standard_plans.hpp"

namespace wattbench {
namespace {

/// A single block gives no interval.
constexpr int least_deciding_blocks = 2;
/// A campaign that has no verdict to wait for runs this many blocks, which give fair intervals.
constexpr int profile_blocks = 6;

void check_phase_count(std::size_t conditions, int blocks) {
  if (conditions * static_cast<std::size_t>(blocks) > limits::phases_per_campaign) {
    throw InputError("{} conditions in each of {} blocks are past the limit of 100,000 phases for a campaign",
                     conditions, blocks);
  }
}

void check_combinations(const std::vector<std::string>& combinations, const std::set<std::string>& loads) {
  std::set<std::set<std::string>> seen;
  for (const std::string& combination : combinations) {
    const std::vector<std::string> parts = names_joined_in(combination);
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

Nanoseconds overhead_of(const Condition& condition) {
  Nanoseconds overhead = LoadBehaviour{}.overhead;
  for (const LoadSpec& load : condition.loads) {
    overhead = std::max(overhead, behaviour_of(load).overhead);
  }
  return overhead;
}

Nanoseconds phase_of(const Plan& plan, const MeterTiming& timing) {
  return plan.phase.value_or(plan.name == model_plan ? model_phase(timing) : default_phase(timing));
}

Nanoseconds expected_block_time(const Plan& plan, const MeterTiming& timing) {
  const Nanoseconds phase = phase_of(plan, timing);
  const Nanoseconds wait_for_rest = std::min(phase, timing.window + timing.period + 250ms);
  Nanoseconds time{};
  for (const Condition& condition : conditions_of(plan)) {
    time += wait_for_rest + phase + timing.lag + overhead_of(condition);
  }
  return time;
}

std::optional<std::string> why_it_cannot_run(const LoadSpec& load, const Site& site,
                                             const std::function<DriverFactory>& make) {
  try {
    make(load, site);
    return std::nullopt;
  } catch (const InputError& error) {
    return error.what();
  }
}

/// Writes into the plan the loads that will really run, and adds a sentence to `omissions` for each surprise.
Plan with_loads_chosen(Plan plan, const Site& site, const std::function<DriverFactory>& make,
                       std::vector<std::string>& omissions) {
  if (plan.loads.empty()) {
    DefaultLoads found = default_loads(site);
    plan.loads = std::move(found.loads);
    omissions = std::move(found.omissions);
    if (plan.loads.empty()) {
      throw InputError("this machine can run no load. {}", join(omissions, " "));
    }
  }
  std::ranges::move(rename_loopback_loads(plan, site), std::back_inserter(omissions));
  if (!plan.name.empty()) {
    lay_out_named_plan(plan);
  }
  if (plan.name == model_plan) {
    std::ranges::move(
        leave_out_loads(plan, [&](const LoadSpec& load) { return why_it_cannot_run(load, site, make); }),
        std::back_inserter(omissions));
  }
  if (plan.loads.size() < 2 || (plan.combinations && plan.combinations->empty())) {
    plan.most_blocks = std::min(plan.most_blocks, profile_blocks);
    plan.blocks = plan.budget ? plan.blocks : plan.last_block();
  }
  check_design(plan);
  check_peers(conditions_of(plan), site);
  return plan;
}

/// Every load that the plan's conditions run, including the waking baselines.
LoadSpecs loads_needed(const Plan& plan) {
  LoadSpecs loads;
  for (const Condition& condition : conditions_of(plan)) {
    if (condition.loads.size() == 1) {
      loads.push_back(condition.loads.front());
    }
  }
  return loads;
}

}  // namespace

void check_design(const Plan& plan) {
  std::set<std::string> loads;
  for (const LoadSpec& load : plan.loads) {
    if (!loads.insert(load.name).second) {
      throw InputError("the load {} is named twice", quote(load.name));
    }
  }
  if (plan.combinations) {
    check_combinations(*plan.combinations, loads);
  } else {
    // This comes before the pairs are listed, since there may be very many.
    check_phase_count(loads.size() * (loads.size() + 1) / 2, plan.last_block());
  }
  check_phase_count(conditions_of(plan).size(), plan.last_block());
}

std::vector<std::string> pairs_of(const LoadSpecs& loads) {
  std::vector<std::string> pairs;
  for (std::size_t first = 0; first < loads.size(); ++first) {
    for (std::size_t second = first + 1; second < loads.size(); ++second) {
      pairs.push_back(loads[first].name + "+" + loads[second].name);
    }
  }
  return pairs;
}

std::vector<Condition> conditions_of(const Plan& plan) {
  std::map<std::string, const LoadSpec*> by_name;
  std::vector<Condition> loaded;
  for (const LoadSpec& load : plan.loads) {
    by_name[load.name] = &load;
    loaded.push_back(condition_of({load}));
  }
  std::set<std::string> waking{std::string(awake_condition)};
  for (const std::string& combination : plan.combinations ? *plan.combinations : pairs_of(plan.loads)) {
    LoadSpecs loads;
    for (const std::string& name : names_joined_in(combination)) {
      loads.push_back(*by_name.at(name));
    }
    if (loads.size() == 2) {
      waking.insert(waking_baseline(loads[0], loads[1]));
    }
    loaded.push_back(condition_of(std::move(loads)));
  }
  std::vector<Condition> conditions{condition_of({})};
  if (plan.awake) {
    std::ranges::transform(waking, std::back_inserter(conditions), recognise_condition);
  }
  std::ranges::move(loaded, std::back_inserter(conditions));
  return conditions;
}

int blocks_within_budget(const Plan& plan, const MeterTiming& timing) {
  const Nanoseconds block_time = expected_block_time(plan, timing);
  const Nanoseconds budget = plan.budget.value_or(plan.blocks ? Nanoseconds::max() : Plan::default_budget);
  const int needed = plan.blocks.value_or(plan.name == model_plan ? 1 : least_deciding_blocks);
  if (budget / block_time < needed) {
    const auto time_for = [&](int blocks) {
      return format_duration(std::chrono::ceil<std::chrono::seconds>(blocks * block_time));
    };
    throw InputError(
        "a budget of {} is too short{}: {} of {} conditions need {}{}. Raise --budget, or run fewer loads or "
        "shorter phases",
        format_duration(budget), plan.blocks ? "" : " to decide anything",
        count_of(static_cast<std::size_t>(needed), "block"), conditions_of(plan).size(), time_for(needed),
        plan.blocks
            ? ""
            : fmt::format(", and most verdicts at least {}", time_for(StoppingRule::first_analysis_block)));
  }
  return static_cast<int>(std::min<std::int64_t>(plan.last_block(), budget / block_time));
}

Designer::Designer(Plan plan, const Site& site, const std::function<DriverFactory>& make)
    : plan_(with_loads_chosen(std::move(plan), site, make, omissions_)),
      loads_(loads_needed(plan_), site, plan_.load_origins, make) {
  // A plan that is too long or writes too much for any meter is refused before one is even opened.
  blocks_within_budget(plan_, {});
  // A plan that leaves no choice open may be that of a resumed campaign, which is charged only for the blocks
  // that it has left. `resolve` checks those.
  const bool may_be_resumed = plan_.seed && plan_.phase && plan_.combinations;
  check_writes(may_be_resumed ? 1 : plan_.blocks.value_or(StoppingRule::first_analysis_block));
}

void Designer::suit_meter(const SourceInfo& meter) {
  if (plan_.name != model_plan) {
    return;
  }
  const LoadSpecs before = loads_needed(plan_);
  // The user knows what the meter covers, so these omissions are no surprise and are not reported.
  leave_out_loads(plan_, [&](const LoadSpec& load) {
    return has_unseen_load(meter, {load}) ? std::optional<std::string>("the meter does not see it")
                                          : std::nullopt;
  });
  const std::vector<std::string> kept = load_names(loads_needed(plan_));
  for (const LoadSpec& load : before) {
    if (std::ranges::count(kept, load.name) == 0) {
      loads_.remove(load.name);
    }
  }
}

Design Designer::resolve(const MeterTiming& timing, const std::optional<RunState>& resumed,
                         const Notice& notice, const std::stop_token& stop) {
  const auto& [blocks_done, is_extended, known_sizes] = resumed.value_or(RunState{});
  plan_.phase = phase_of(plan_, timing);
  const bool chooses_model_blocks = plan_.name == model_plan && !plan_.blocks;
  plan_.seed = plan_.seed.value_or(std::random_device()());
  if (timing.origin == TimingOrigin::model && !plan_.blocks) {
    constexpr int blocks_without_verdicts = 3;
    plan_.blocks = std::min(blocks_without_verdicts, blocks_within_budget(plan_, timing));
    omissions_.push_back(fmt::format(
        "A power model gives no verdicts to wait for, so the campaign has {}; --blocks sets another number.",
        count_of(static_cast<std::size_t>(*plan_.blocks), "block")));
  }
  std::ranges::for_each(omissions_, notice);
  const int sure_blocks = plan_.blocks ? *plan_.blocks - blocks_done : 1;
  check_writes(sure_blocks);
  if (write_bytes(sure_blocks) > 0) {
    const bool wears =
        std::ranges::any_of(plan_.loads, [this](const LoadSpec& load) { return loads_.writes(load.name); });
    notice(fmt::format("Writing {} of scratch files{}.", format_bytes(loads_.setup_bytes()),
                       wears ? ", and up to 2 s of trial writes for each load that writes" : ""));
  }
  show_commands(plan_, known_sizes.empty(), notice);
  notice("Trying each load briefly, to find its level.");
  loads_.size(known_sizes, stop, *plan_.phase);
  if (!plan_.combinations) {
    choose_combinations(notice);
  }
  if (chooses_model_blocks) {
    plan_.blocks = model_blocks(plan_, expected_block_time(plan_, timing));
    while (*plan_.blocks > 1 && write_bytes(*plan_.blocks) > plan_.max_write_bytes) {
      --*plan_.blocks;
    }
  }
  // The error rate is shared among the interim analyses before the first one, so a resumed campaign keeps its
  // largest number of blocks.
  if (!plan_.blocks && !resumed) {
    plan_.most_blocks = blocks_within_budget(plan_, timing);
    while (plan_.most_blocks > StoppingRule::first_analysis_block &&
           write_bytes(plan_.most_blocks) > plan_.max_write_bytes) {
      --plan_.most_blocks;
    }
  }
  const int blocks = plan_.last_block() - blocks_done;
  check_writes(blocks);
  expected_time_ = blocks * expected_block_time(plan_, timing);
  Design design{conditions_of(plan_), plan_.seed, stopping_rule(is_extended)};
  announce(design, blocks, notice);
  return design;
}

void Designer::choose_combinations(const Notice& notice) {
  plan_.combinations = pairs_of(plan_.loads);
  if (plan_.loads.size() > 2 && loads_.fit_together(plan_.loads)) {
    plan_.combinations->push_back(condition_of(plan_.loads).name);
  } else if (plan_.loads.size() > 2) {
    notice("All the loads together would saturate this machine, so only pairs are run.");
  }
  check_design(plan_);
}

StoppingRule Designer::stopping_rule(bool is_extended) const {
  if (plan_.blocks) {
    return {is_extended ? StoppingRule::Kind::added : StoppingRule::Kind::fixed, *plan_.blocks};
  }
  return {StoppingRule::Kind::until_decided, plan_.most_blocks, plan_.budget.value_or(Plan::default_budget)};
}

void Designer::announce(const Design& design, int blocks, const Notice& notice) const {
  notice(fmt::format("Expected duration: {} {}, for {} of {} conditions in phases of {}.{}",
                     plan_.blocks ? "about" : "at most", format_duration(expected_time_),
                     count_of(static_cast<std::size_t>(blocks), "block"), design.conditions.size(),
                     format_duration(*plan_.phase),
                     plan_.blocks || plan_.most_blocks <= StoppingRule::first_analysis_block
                         ? ""
                         : " From the fifth block on, it stops once every verdict is decided."));
  if (!plan_.site.peers.empty()) {
    notice("Any wait for a peer that is serving another host comes on top.");
  }
  if (const double bytes = write_bytes(blocks); bytes > loads_.setup_bytes()) {
    notice(fmt::format("It will write about {}, of the {} allowed.", format_bytes(bytes),
                       format_bytes(plan_.max_write_bytes)));
  }
  for (const LoadSpec& load : plan_.loads) {
    notice(fmt::format("  {}: {}", load.name, loads_.describe(load.name)));
  }
  std::ranges::for_each(loads_.caveats(), notice, &Warning::text);
  for (const Condition& condition : design.conditions) {
    if (condition.loads.size() > 1 && !loads_.fit_together(condition.loads)) {
      notice(fmt::format("{} may saturate this machine, and then do less work than apart.", condition.name));
    }
  }
}

double Designer::write_bytes(int blocks) const {
  double bytes_per_s = 0;
  for (const Condition& condition : conditions_of(plan_)) {
    for (const LoadSpec& load : condition.loads) {
      bytes_per_s += loads_.write_rate(load.name);
    }
  }
  return loads_.setup_bytes() +
         bytes_per_s * blocks * to_seconds(plan_.phase.value_or(0s) + LoadBehaviour{}.overhead);
}

void Designer::check_writes(int blocks) const {
  if (const double bytes = write_bytes(blocks); bytes > plan_.max_write_bytes) {
    throw InputError(
        "this campaign would write {}, which wears a drive, and the allowance is {}; lower the rate, phase "
        "or blocks, or raise --max-write",
        format_bytes(bytes), format_bytes(plan_.max_write_bytes));
  }
}

}  // namespace wattbench
