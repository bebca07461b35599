#include "engine/design/planner.hpp"

#include <algorithm>
#include <random>

namespace wattbench {
namespace {

/// The interim analyses share this part of the error rate. The final analysis gets the remainder.
constexpr double interim_alpha = 0.01;

bool is_open(const SuperpositionRow& row) {
  return row.verdict == Verdict::inconclusive && !row.needs_finer_meter;
}

}  // namespace

StoppingRule::Analysis StoppingRule::after(int block, Nanoseconds next_end) const {
  const bool is_last = block >= last_block || (kind == Kind::until_decided && budget && next_end > *budget);
  if (kind != Kind::until_decided || last_block <= first_analysis_block) {
    return {kind == Kind::added ? added_look_alpha : single_look_alpha, false, is_last};
  }
  return {is_last ? single_look_alpha - interim_alpha : interim_alpha / (last_block - first_analysis_block),
          block >= first_analysis_block, is_last};
}

bool is_decided(const Results& results) { return std::ranges::none_of(results.superposition, is_open); }

int blocks_to_add(const Results& results, int most) {
  int blocks = 0;
  for (const SuperpositionRow& row : results.superposition) {
    if (is_open(row)) {
      blocks =
          std::max(blocks, row.interval ? row.more_blocks.value_or(0) : StoppingRule::first_analysis_block);
    }
  }
  return std::min(blocks, most);
}

std::optional<Block> CompleteBlocks::next_block(const Estimates& estimates) {
  if (latest_ >= design_.rule.last_block || analysis_.must_end ||
      (analysis_.may_end && is_decided(estimates()))) {
    return std::nullopt;
  }
  Block block{++latest_, design_.conditions};
  if (design_.seed) {
    std::seed_seq seeds{*design_.seed, static_cast<std::uint32_t>(block.number)};
    std::mt19937 random(seeds);
    block.seed = static_cast<std::uint32_t>(random());
    std::ranges::shuffle(block.conditions, random);
  }
  return block;
}

double CompleteBlocks::end_block(Nanoseconds elapsed) {
  const int blocks_run = latest_ - finished_before_;
  analysis_ = design_.rule.after(latest_, elapsed / blocks_run * (blocks_run + 1));
  return analysis_.alpha;
}

}  // namespace wattbench
