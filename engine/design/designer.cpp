#include "engine/design/designer.hpp"

#include <algorithm>
#include <iterator>
#include <random>
#include <set>
#include <utility>

#include "analysis/energy/coverage.hpp"
#include "analysis/phases/shared_readings.hpp"
#include "base/text/limits.hpp"
#include "base/text/quantity.hpp"
#include "base/text/text.hpp"
#include "engine/design/commands.hpp"
#include "engine/design/peers.hpp"
#include "engine/design/phase_length.hpp"
#include "engine/design/standard_plans.hpp"

namespace wattbench {
namespace {

/// A single block gives no interval.
constexpr int least_deciding_blocks = 2;
/// A campaign that has no verdict to wait for runs this many blocks, which give fair intervals.
constexpr int profile_blocks = 6;
constexpr Nanoseconds longest_brief_phase = 5s;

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

/// Whether the results so far will choose the plan's blocks.
bool runs_until_decided(const Plan& plan) { return !plan.blocks && rules_of(plan).blocks == nullptr; }

/// A user's command may take seconds to get going, or work in long cycles, so it needs phases of a fixed
/// length.
bool allows_short_phases(const Plan& plan, const MeterTiming& timing) {
  return !plan.phase && plan.site.commands.empty() && suits_short_phases(timing);
}

/// The time for which the loads of a short phase usually run. Its first reading begins half a period late.
Nanoseconds usual_short_phase(const MeterTiming& timing) {
  return can_share_readings(timing)
             ? timing.period
             : std::max(timing.period, short_phase(timing) + timing.slack + timing.lag + timing.period / 2);
}

Nanoseconds fixed_phase(const Plan& plan, const MeterTiming& timing) {
  return plan.phase ? *plan.phase : rules_of(plan).phase(timing);
}

Nanoseconds expected_block_time(const Plan& plan, const MeterTiming& timing, bool has_short_phases) {
  const std::vector<Condition> conditions = conditions_of(plan);
  if (has_short_phases) {
    // A slow meter's period has room for starting the loads.
    return std::ssize(conditions) * std::max(usual_short_phase(timing), short_phase(timing) + 800ms);
  }
  const Nanoseconds phase = fixed_phase(plan, timing);
  const Nanoseconds wait_for_rest = std::min(phase, timing.window + timing.period + 250ms);
  Nanoseconds time{};
  for (const Condition& condition : conditions) {
    time += wait_for_rest + phase + timing.lag + overhead_of(condition);
  }
  return time;
}

using Drivers = std::map<std::string, std::unique_ptr<LoadDriver>>;

/// Keeps the load's driver in `made`, if it has one.
std::optional<std::string> why_it_cannot_run(const LoadSpec& load, const Site& site,
                                             const std::function<DriverFactory>& make, Drivers& made) {
  try {
    std::unique_ptr<LoadDriver> driver = make(load, site);
    made[load.name] = std::move(driver);
    return std::nullopt;
  } catch (const InputError& error) {
    return error.what();
  }
}

/// Writes into the plan the loads that will really run, and adds a sentence to `omissions` for each surprise.
Plan with_loads_chosen(Plan plan, const Site& site, const std::function<DriverFactory>& make,
                       std::vector<std::string>& omissions, Drivers& made) {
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
  if (rules_of(plan).leaves_out_loads) {
    std::ranges::move(
        leave_out_loads(plan,
                        [&](const LoadSpec& load) { return why_it_cannot_run(load, site, make, made); }),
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
  std::set<std::string> waking{std::string(awake_condition)};
  for (const LoadSpec& load : plan.loads) {
    by_name[load.name] = &load;
    waking.insert(load.waking_baseline);
    loaded.push_back(condition_of({load}));
  }
  for (const std::string& combination : plan.combinations ? *plan.combinations : pairs_of(plan.loads)) {
    LoadSpecs loads;
    for (const std::string& name : names_joined_in(combination)) {
      loads.push_back(*by_name.at(name));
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
  const bool is_adaptive = runs_until_decided(plan);
  const Nanoseconds block_time =
      expected_block_time(plan, timing, is_adaptive && allows_short_phases(plan, timing));
  const Nanoseconds budget = plan.budget.value_or(plan.blocks ? Nanoseconds::max() : Plan::default_budget);
  const int needed = plan.blocks.value_or(is_adaptive ? least_deciding_blocks : 1);
  const std::size_t conditions = conditions_of(plan).size();
  if (budget / block_time < needed) {
    const auto time_for = [&](int blocks) {
      return format_duration(std::chrono::ceil<std::chrono::seconds>(blocks * block_time));
    };
    throw InputError(
        "a budget of {} is too short{}: {} of {} conditions need {}{}. Raise --budget, or run fewer loads or "
        "shorter phases",
        format_duration(budget), is_adaptive ? " to decide anything" : "",
        count_of(static_cast<std::size_t>(needed), "block"), conditions, time_for(needed),
        is_adaptive ? fmt::format(", and most verdicts at least {}", time_for(StoppingRule::complete_blocks))
                    : "");
  }
  std::int64_t blocks = std::min<std::int64_t>(plan.last_block(), budget / block_time);
  if (constexpr std::size_t pair_conditions = 4; is_adaptive && blocks > StoppingRule::complete_blocks) {
    // A later block may hold only what one pair needs.
    blocks =
        StoppingRule::complete_blocks + (blocks - StoppingRule::complete_blocks) *
                                            static_cast<std::int64_t>(std::max(conditions, pair_conditions)) /
                                            std::int64_t{pair_conditions};
  }
  return static_cast<int>(std::min<std::int64_t>(plan.last_block(), blocks));
}

Designer::Designer(Plan plan, const Site& site, const std::function<DriverFactory>& make)
    : plan_(with_loads_chosen(std::move(plan), site, make, omissions_, tried_drivers_)),
      loads_(loads_needed(plan_), site, plan_.load_origins,
             [&](const LoadSpec& load, const Site& place) {
               auto tried = tried_drivers_.extract(load.name);
               return tried ? std::move(tried.mapped()) : make(load, place);
             }),
      phase_(plan_.phase.value_or(0s)) {
  // A plan that is too long or writes too much for any meter is refused before one is even opened.
  blocks_within_budget(plan_, {.period = 1ms, .origin = TimingOrigin::given});
  // A plan that leaves no choice open may be that of a resumed campaign, which is charged only for the blocks
  // that it has left. `resolve` checks those.
  const bool may_be_resumed = plan_.seed && plan_.combinations;
  check_writes(may_be_resumed ? 1 : plan_.blocks.value_or(StoppingRule::complete_blocks));
}

void Designer::suit_meter(const SourceInfo& meter) {
  if (!rules_of(plan_).leaves_out_loads) {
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
  const auto& [blocks_done, is_extended, was_adaptive, known_sizes] = resumed.value_or(RunState{});
  plan_.seed = plan_.seed.value_or(std::random_device()());
  if (timing.origin == TimingOrigin::model && !plan_.blocks) {
    constexpr int blocks_without_verdicts = 3;
    plan_.blocks = std::min(blocks_without_verdicts, blocks_within_budget(plan_, timing));
    omissions_.push_back(fmt::format(
        "A power model gives no verdicts to wait for, so the campaign has {}; --blocks sets another number.",
        count_of(static_cast<std::size_t>(*plan_.blocks), "block")));
  }
  const bool has_short_phases =
      (was_adaptive || runs_until_decided(plan_)) && allows_short_phases(plan_, timing);
  // Blocks that are added to a campaign of short phases have the longest of those.
  const int stretch = has_short_phases && plan_.blocks ? most_stretch(timing) : 1;
  phase_ = has_short_phases ? stretch * usual_short_phase(timing) : fixed_phase(plan_, timing);
  if (!has_short_phases) {
    plan_.phase = phase_;
  }
  announce_trials(blocks_done, notice);
  show_commands(plan_, known_sizes.empty(), notice);
  notice("Trying each load briefly, to find its level.");
  loads_.size(known_sizes, stop, phase_);
  if (!plan_.combinations) {
    choose_combinations(notice);
  }
  // The significance level follows from the largest number of blocks, so a resumed campaign keeps that
  // number.
  if (!plan_.blocks && !resumed) {
    choose_blocks(timing);
  }
  Design design{conditions_of(plan_),
                plan_.seed,
                stopping_rule(is_extended),
                has_short_phases,
                has_short_phases ? most_stretch(timing) : 1,
                has_short_phases && phase_ / stretch < longest_brief_phase};
  const int blocks = plan_.blocks.value_or(std::min(plan_.most_blocks, StoppingRule::usual_blocks));
  const int blocks_left = std::max(plan_.blocks ? 0 : 1, blocks - blocks_done);
  check_writes(plan_.blocks ? blocks_left : std::min(blocks_left, StoppingRule::complete_blocks));
  const Nanoseconds block_time = stretch * expected_block_time(plan_, timing, has_short_phases);
  expected_time_ = std::min(blocks_left * block_time, design.rule.budget.value_or(Nanoseconds::max()));
  notice(duration_notice(design, blocks_done, block_time));
  announce_loads(design, blocks_left, notice);
  return design;
}

void Designer::announce_trials(int blocks_done, const Notice& notice) const {
  std::ranges::for_each(omissions_, notice);
  const int sure_blocks = plan_.blocks ? *plan_.blocks - blocks_done : 1;
  check_writes(sure_blocks);
  if (write_bytes(sure_blocks) > 0) {
    const bool wears =
        std::ranges::any_of(plan_.loads, [this](const LoadSpec& load) { return loads_.writes(load.name); });
    notice(fmt::format("Writing {} of scratch files{}.", format_bytes(loads_.setup_bytes()),
                       wears ? ", and up to 2 s of trial writes for each load that writes" : ""));
  }
}

void Designer::choose_blocks(const MeterTiming& timing) {
  if (const auto blocks_of = rules_of(plan_).blocks) {
    plan_.blocks = blocks_of(plan_, expected_block_time(plan_, timing, false));
    while (*plan_.blocks > 1 && write_bytes(*plan_.blocks) > plan_.max_write_bytes) {
      --*plan_.blocks;
    }
  } else {
    plan_.most_blocks = blocks_within_budget(plan_, timing);
  }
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

std::string Designer::duration_notice(const Design& design, int blocks_done, Nanoseconds block_time) const {
  const auto blocks_of_all = [&](int blocks) {
    return fmt::format("{} of {} conditions in phases of {}{}",
                       count_of(static_cast<std::size_t>(blocks), "block"), design.conditions.size(),
                       design.has_short_phases ? "about " : "", format_duration(phase_));
  };
  if (plan_.blocks) {
    return fmt::format("Expected duration: about {}, for {}.", format_duration(expected_time_),
                       blocks_of_all(*plan_.blocks - blocks_done));
  }
  const int complete = std::min(plan_.most_blocks, StoppingRule::complete_blocks) - blocks_done;
  const Nanoseconds longest = (plan_.most_blocks - blocks_done) * design.most_stretch * block_time;
  return fmt::format("Expected duration: about {}, and at most {}. {} only what the undecided verdicts need.",
                     format_duration(expected_time_), format_duration(std::min(longest, *design.rule.budget)),
                     complete > 0 ? fmt::format("After {}, it runs", blocks_of_all(complete)) : "It runs");
}

void Designer::announce_loads(const Design& design, int blocks, const Notice& notice) const {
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
  return loads_.setup_bytes() + bytes_per_s * blocks * to_seconds(phase_ + LoadBehaviour{}.overhead);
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
