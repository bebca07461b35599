#include "engine/design/planner.hpp"

#include <algorithm>
#include <cmath>
#include <random>

namespace wattbench {

double StoppingRule::alpha() const {
  if (kind != Kind::until_decided || last_block <= complete_blocks) {
    return kind == Kind::added ? added_look_alpha : single_look_alpha;
  }
  // The chance of ever crossing one fixed level grows with the logarithm of the last block over the first.
  // The factor was found by simulation.
  return single_look_alpha / (1 + 2.4 * std::log(static_cast<double>(last_block) / complete_blocks));
}

bool is_open(const SuperpositionRow& row) {
  return row.verdict == Verdict::inconclusive && !row.needs_finer_meter;
}

bool is_decided(const Results& results) { return std::ranges::none_of(results.superposition, is_open); }

int blocks_to_add(const Results& results, int most) {
  constexpr int blocks_for_first_interval = 5;
  int blocks = 0;
  for (const SuperpositionRow& row : results.superposition) {
    if (is_open(row)) {
      blocks = std::max(blocks, row.interval ? row.more_blocks.value_or(0) : blocks_for_first_interval);
    }
  }
  return std::min(blocks, most);
}

Block Design::block_of(int number, std::vector<Condition> chosen) const {
  Block block{number, std::move(chosen)};
  if (seed) {
    std::seed_seq seeds{*seed, static_cast<std::uint32_t>(number)};
    std::mt19937 random(seeds);
    block.seed = static_cast<std::uint32_t>(random());
    std::ranges::shuffle(block.conditions, random);
  }
  if (has_brief_phases) {
    // A GPU takes seconds to fall asleep. Its conditions come last in one block and first in the next, so it
    // has to do so only once in two blocks.
    std::ranges::stable_partition(block.conditions, [number](const Condition& condition) {
      return std::ranges::any_of(condition.loads, &LoadSpec::is_on_gpu) == (number % 2 == 0);
    });
  }
  return block;
}

std::optional<Block> CompleteBlocks::next_block(const Estimates& /*estimates*/) {
  if (latest_ >= design_.rule.last_block) {
    return std::nullopt;
  }
  Block block = design_.block_of(++latest_, design_.conditions);
  // Short phases come here only in blocks that were added, because the campaign's own had left too much
  // doubt.
  block.stretch = design_.most_stretch;
  return block;
}

}  // namespace wattbench
