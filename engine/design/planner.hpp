#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "domain/campaign/condition.hpp"
#include "domain/results/progress.hpp"

namespace wattbench {

/// Decides when a campaign ends, and at what significance level it tests its verdicts.
struct StoppingRule {
  /// `added` is a fixed number of blocks that extend a campaign after its final analysis.
  enum class Kind : std::uint8_t { fixed, until_decided, added };

  /// A campaign that runs until it is decided begins with this many complete blocks, and analyses none
  /// before.
  static constexpr int complete_blocks = 3;
  /// Such a campaign usually takes about as long as this many complete blocks.
  static constexpr int usual_blocks = 9;

  Kind kind = Kind::fixed;
  int last_block = 0;
  /// The time limit. A block does not begin if it would end after this.
  std::optional<Nanoseconds> budget;

  /// The significance level of every analysis.
  [[nodiscard]] double alpha() const;
};

/// Whether a verdict is inconclusive, and more blocks could change that.
bool is_open(const SuperpositionRow& row);

/// Whether every verdict is conclusive, apart from those that only a finer meter could settle.
bool is_decided(const Results& results);

/// Estimates how many more blocks would settle the inconclusive verdicts, up to `most`. It is zero if more
/// blocks would settle none.
int blocks_to_add(const Results& results, int most);

/// One long phase outside the blocks, in which the power's creep is measured.
struct Hold {
  Condition condition;
  Nanoseconds length{};
};

struct Block {
  int number = 0;
  std::vector<Condition> conditions;
  /// A load keeps its pacing through a block, so that it does the same work alone and in combination.
  std::uint32_t seed = 0;
  /// With short phases, each has this many times the least number of readings.
  int stretch = 1;
  /// The hold runs before the block's conditions.
  std::optional<Hold> hold;
  std::optional<Outlook> outlook;
};

/// A campaign's experimental design, in which every choice that its plan left open has been made.
struct Design {
  std::vector<Condition> conditions;
  /// Without a seed, every block has the conditions in the order given.
  std::optional<std::uint32_t> seed;
  StoppingRule rule;
  /// The phases are sized from the meter and the machine, and have no fixed length.
  bool has_short_phases = false;
  int most_stretch = 1;
  /// A short phase lasts only seconds. That is less than a GPU takes to sleep, or heat to follow a load.
  bool has_brief_phases = false;

  /// Puts these conditions in an order that depends only on the seed and the block's number, so that a
  /// resumed campaign runs what it would have run.
  [[nodiscard]] Block block_of(int number, std::vector<Condition> chosen) const;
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

/// Runs a fixed number of randomised complete blocks.
class CompleteBlocks final : public Planner {
 public:
  explicit CompleteBlocks(Design design, int finished_blocks = 0)
      : design_(std::move(design)), latest_(finished_blocks) {}

  std::optional<Block> next_block(const Estimates& estimates) override;
  double end_block(Nanoseconds /*elapsed*/) override { return design_.rule.alpha(); }

 private:
  Design design_;
  /// The number of the latest block.
  int latest_;
};

}  // namespace wattbench
