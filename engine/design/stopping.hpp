#pragma once

#include <cstdint>
#include <optional>

#include "domain/results/results.hpp"

namespace wattbench {

/// When a campaign looks at its verdicts, and how much of their error rate each look may spend.
struct StoppingRule {
  /// `added`: a fixed number of blocks, after a campaign that had its last look already.
  enum class Kind : std::uint8_t { fixed, until_decided, added };

  static constexpr int first_analysis_block = 5;

  Kind kind = Kind::fixed;
  int last_block = 0;
  /// No block is begun that would end after this.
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

/// No verdict is inconclusive, but for those that only a finer meter could settle.
bool is_decided(const Results& results);

/// About how many blocks would settle the verdicts that blocks can settle, up to `most`. Zero if there are
/// none.
int blocks_to_add(const Results& results, int most);

}  // namespace wattbench
