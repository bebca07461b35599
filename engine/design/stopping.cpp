#include "engine/design/stopping.hpp"

#include <algorithm>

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

}  // namespace wattbench
