#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "domain/campaign/condition.hpp"
#include "engine/design/stopping.hpp"

namespace wattbench {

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
