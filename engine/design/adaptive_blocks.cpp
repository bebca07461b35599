#include "engine/design/adaptive_blocks.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <string>

namespace wattbench {
namespace {

/// A load that has no verdict runs at least this often, and then until its rise is as precise as a margin.
constexpr int least_blocks_without_verdict = 6;
/// Precision that decides no verdict is sought only up to this block.
constexpr int most_blocks_for_precision = 20;
/// With this standard error, as a share of the interaction, the size of a cause is nearly always right to
/// within a fifth.
constexpr double error_share_for_cause = 0.06;
/// An interaction of zero is usually decided once its margin is this many standard errors.
constexpr double deciding_margin_errors = 3.5;
/// Fewer blocks show the noise too roughly to size the phases by it.
constexpr int least_blocks_for_noise = 5;
/// A creep that the blocks have shown is measured in a hold of several times a fan's usual time constant.
constexpr Nanoseconds creep_hold = 120s;
/// Some creep begins only after many seconds, so a campaign of brief phases looks for it in a shorter hold.
/// The hold comes after the delay below, or else at the end. A GPU stays warm through most of its blocks,
/// so a short campaign of GPU loads alone has no hold.
constexpr Nanoseconds routine_hold = 30s;
constexpr Nanoseconds routine_hold_after = 5min;

int blocks_in(const ByBlock& values) { return static_cast<int>(values.size()); }

/// The number of further blocks that each condition should need, by its name.
class BlocksWanted {
 public:
  BlocksWanted(const Results& results, const Design& design) : results_(results), design_(design) {
    for (const SuperpositionRow& row : results.superposition) {
      want_for_verdict(row);
    }
    for (const Condition& condition : design.conditions) {
      if (const int blocks = blocks_for_profile(condition); blocks > 0) {
        want(condition, results.campaign.baseline, blocks);
      }
    }
  }

  [[nodiscard]] int of(const Condition& condition) const {
    const auto found = wanted_.find(condition.name);
    return found == wanted_.end() ? 0 : found->second;
  }

 private:
  void want(const std::string& condition, int blocks) {
    int& wanted = wanted_[condition];
    wanted = std::max(wanted, blocks);
  }

  void want(const Condition& condition, const std::string& baseline, int blocks) {
    want(condition.name, blocks);
    want(baseline, blocks);
    for (const LoadSpec& load : condition.loads) {
      want(load.name, blocks);
      // The watts by component come from the blocks that have all the loads and every baseline.
      if (condition.loads.size() > 2) {
        want(std::string(awake_condition), blocks);
        want(load.waking_baseline, blocks);
      }
    }
  }

  void want_for_verdict(const SuperpositionRow& row) {
    const LoadSpecs& loads = results_.find(row.condition)->loads;
    if (is_open(row)) {
      want({row.condition, loads}, row.baseline, row.more_blocks.value_or(design_.rule.last_block));
    } else if (const int blocks = blocks_for_cause(row); blocks > 0) {
      want({row.condition, loads}, row.baseline, blocks);
      want(waking_baseline(loads.front(), loads.back()), blocks);
    }
  }

  /// A pair that may add up against its waking baseline has a cause that is measured directly.
  [[nodiscard]] int blocks_for_cause(const SuperpositionRow& row) const {
    const auto is_otherwise = [&](const SuperpositionRow& other) {
      return other.condition == row.condition && other.verdict != Verdict::not_additive;
    };
    if (std::ranges::any_of(results_.superposition, is_otherwise)) {
      return 0;
    }
    return blocks_to_shrink(row.standard_error_w / (error_share_for_cause * std::abs(row.interaction_w)),
                            blocks_in(row.block_w));
  }

  [[nodiscard]] int blocks_for_profile(const Condition& condition) const {
    const ProfileRow* row = results_.find(condition.name);
    const int blocks = row == nullptr ? 0 : blocks_in(row->block_w);
    const auto has_it = [&](const Condition& other) {
      return other.loads.size() > 1 && std::ranges::count(other.loads, condition.name, &LoadSpec::name) > 0;
    };
    if (condition.loads.size() != 1 || is_baseline(condition.loads) ||
        std::ranges::any_of(design_.conditions, has_it)) {
      return StoppingRule::complete_blocks - blocks;
    }
    if (blocks < least_blocks_without_verdict || !row->rise_interval) {
      return least_blocks_without_verdict - blocks;
    }
    const Margin& margin = results_.campaign.margin;
    const double goal_w =
        std::max({margin.share * std::abs(*row->rise_w), margin.least_w, 2 * results_.half_step_w()});
    return blocks_to_shrink((row->rise_interval->high - *row->rise_w) / goal_w, blocks);
  }

  /// The further blocks that divide an error by this factor.
  static int blocks_to_shrink(double factor, int blocks) {
    return static_cast<int>(
               std::min<double>(most_blocks_for_precision, std::ceil(factor * factor * blocks))) -
           blocks;
  }

  const Results& results_;
  const Design& design_;
  std::map<std::string, int> wanted_;
};

/// Lengthens the phases if the noise would otherwise use up most of the blocks. Only the noise counts, since
/// a choice that followed the interactions would bias them.
int stretch_for(const Results& results, const Design& design) {
  double blocks = 0;
  for (const SuperpositionRow& row : results.superposition) {
    if (is_open(row) && blocks_in(row.block_w) >= least_blocks_for_noise) {
      blocks = std::max(blocks, std::pow(deciding_margin_errors * row.standard_error_w / row.margin_w, 2) *
                                    blocks_in(row.block_w));
    }
  }
  constexpr double usable_share = 2.0 / 3;
  return static_cast<int>(
      std::min<double>(1 + blocks / (usable_share * design.rule.last_block), design.most_stretch));
}

}  // namespace

std::optional<Hold> AdaptiveBlocks::hold_for(const Results& results, bool is_ending) const {
  const Nanoseconds length = results.creep ? creep_hold : routine_hold;
  const bool is_only_gpu = std::ranges::all_of(design_.conditions, [](const Condition& condition) {
    return is_baseline(condition.loads) || std::ranges::all_of(condition.loads, &LoadSpec::is_on_gpu);
  });
  const bool is_due = results.creep || (design_.has_brief_phases &&
                                        ((is_ending && !is_only_gpu) || elapsed_ >= routine_hold_after));
  if (!design_.has_short_phases || !is_due || results.longest_hold >= length / 2 || results.profile.empty()) {
    return std::nullopt;
  }
  const ProfileRow& heaviest = *std::ranges::max_element(
      results.profile, {}, [](const ProfileRow& row) { return std::abs(row.watts); });
  const auto condition = std::ranges::find(design_.conditions, heaviest.condition, &Condition::name);
  return condition == design_.conditions.end() ? std::nullopt : std::optional(Hold{*condition, length});
}

void AdaptiveBlocks::choose_from(const Results& results) {
  const BlocksWanted wanted(results, design_);
  stretch_ = stretch_for(results, design_);
  hold_ = hold_for(results, std::ranges::none_of(design_.conditions,
                                                 [&](const Condition& each) { return wanted.of(each) > 0; }));
  needs_.clear();
  for (const Condition& condition : design_.conditions) {
    // A hold belongs to a block, and so does the cooling after it.
    const int blocks = std::max(wanted.of(condition), hold_ && condition.is_idle() ? 1 : 0);
    if (blocks > 0) {
      needs_.push_back(
          {&condition, std::min(design_.rule.last_block, latest_ + 1 + (blocks - 1) / stretch_)});
    }
  }
}

Outlook AdaptiveBlocks::outlook() const {
  Outlook outlook{.blocks = latest_ + 1, .is_estimate = true};
  for (const Need& need : needs_) {
    outlook.blocks = std::max(outlook.blocks, need.until_block);
    outlook.phases_left += static_cast<std::size_t>(std::max(1, need.until_block - latest_));
  }
  return outlook;
}

std::optional<std::string_view> AdaptiveBlocks::limit_on(const Block& block) const {
  const Nanoseconds time =
      pace_ * std::ssize(block.conditions) * block.stretch + (block.hold ? block.hold->length : 0s);
  if (elapsed_ + time > design_.rule.budget.value_or(Nanoseconds::max())) {
    return "--budget";
  }
  return permit_(block) ? std::nullopt : std::optional<std::string_view>("--max-write");
}

std::optional<Block> AdaptiveBlocks::next_block(const Estimates& estimates) {
  if (latest_ >= design_.rule.last_block) {
    return std::nullopt;
  }
  if (latest_ >= next_analysis_) {
    // One more block changes little once there are many, and each analysis is another chance of an error.
    next_analysis_ = latest_ + 1 + latest_ * latest_ / 200;
    choose_from(estimates());
  } else if (needs_.empty()) {
    for (const Condition& condition : design_.conditions) {
      needs_.push_back({&condition, std::min(design_.rule.last_block, StoppingRule::usual_blocks)});
    }
  }
  std::vector<Condition> conditions;
  conditions.reserve(needs_.size());
  for (const Need& need : needs_) {
    conditions.push_back(*need.condition);
  }
  Block block = design_.block_of(latest_ + 1, std::move(conditions));
  block.stretch = stretch_;
  block.outlook = outlook();
  block.hold = std::exchange(hold_, std::nullopt);
  if (block.hold && limit_on(block)) {
    block.hold.reset();
  }
  if (block.conditions.size() < (block.hold ? 1U : 2U)) {
    return std::nullopt;
  }
  limit_reached_ = limit_on(block);
  if (limit_reached_) {
    return std::nullopt;
  }
  ++latest_;
  latest_size_ = static_cast<int>(block.conditions.size()) * stretch_;
  latest_hold_ = block.hold ? block.hold->length : 0s;
  return block;
}

double AdaptiveBlocks::end_block(Nanoseconds elapsed) {
  pace_ = (elapsed - elapsed_ - latest_hold_) / latest_size_;
  elapsed_ = elapsed;
  return design_.rule.alpha();
}

}  // namespace wattbench
