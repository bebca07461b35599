#pragma once

#include <cstdint>
#include <optional>

#include "domain/results/results.hpp"

namespace wattbench {

/// Decides after which blocks a campaign tests its verdicts, and at what significance level.
struct StoppingRule {
  /// `added` is a fixed number of blocks that extend a campaign after its final analysis.
  enum class Kind : std::uint8_t { fixed, until_decided, added };

  static constexpr int first_analysis_block = 5;

  Kind kind = Kind::fixed;
  int last_block = 0;
  /// The time limit. A block does not begin if it would end after this.
  std::optional<Nanoseconds> budget;

  struct Analysis {
    double alpha = single_look_alpha;
    /// The campaign ends here if its verdicts are decided.
    bool may_end = false;
    bool must_end = false;
  };

  /// `next_end` is how long the campaign would have run at the end of one more block.
  [[nodiscard]] Analysis after(int block, Nanoseconds next_end) const;
};

/// Whether every verdict is conclusive, apart from those that only a finer meter could settle.
bool is_decided(const Results& results);

/// Estimates how many more blocks would settle the inconclusive verdicts, up to `most`. It is zero if more
/// blocks would settle none.
int blocks_to_add(const Results& results, int most);

}  // namespace wattbench
