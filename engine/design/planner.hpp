#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "domain/campaign/condition.hpp"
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

/// A campaign's experimental design, in which every choice that its plan left open has been made.
struct Design {
  std::vector<Condition> conditions;
  /// Without a seed, every block has the conditions in the order given.
  std::optional<std::uint32_t> seed;
  StoppingRule rule;
};

struct Block {
  int number = 0;
  std::vector<Condition> conditions;
  /// A load keeps its pacing through a block, so that it does the same work alone and in combination.
  std::uint32_t seed = 0;
};

/// Chooses what a campaign runs next, and when it ends.
class Planner {
 public:
  /// Analyses the blocks that have ended. That takes time, so a planner calls it only when it needs to.
  using Estimates = std::function<Results()>;

  virtual ~Planner() = default;

  /// The block to run next, or nothing if the campaign is complete.
  virtual std::optional<Block> next_block(const Estimates& estimates) = 0;
  /// Notes that the block has ended, `elapsed` after this planner's first block began. Returns the
  /// significance level at which the verdicts so far are to be tested.
  virtual double end_block(Nanoseconds elapsed) = 0;
};

/// Runs randomised complete blocks until the design's stopping rule ends them. The order within a block
/// depends only on the seed and the block's number, so a resumed campaign runs what it would have run.
class CompleteBlocks final : public Planner {
 public:
  explicit CompleteBlocks(Design design, int finished_blocks = 0)
      : design_(std::move(design)), finished_before_(finished_blocks), latest_(finished_blocks) {}

  std::optional<Block> next_block(const Estimates& estimates) override;
  double end_block(Nanoseconds elapsed) override;

 private:
  Design design_;
  int finished_before_;
  /// The number of the latest block.
  int latest_;
  StoppingRule::Analysis analysis_;
};

}  // namespace wattbench
