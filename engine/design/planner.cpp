#include "engine/design/planner.hpp"

#include <algorithm>
#include <random>

namespace wattbench {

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
