#pragma once

#include <functional>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/design/planner.hpp"

namespace wattbench {

/// Runs a few complete blocks, and then only the conditions that an open question needs. What it runs depends
/// only on the design and the results so far, so a resumed campaign needs no other state.
class AdaptiveBlocks final : public Planner {
 public:
  /// Whether the campaign may write to drives what this block would.
  using Permit = std::function<bool(const Block&)>;

  AdaptiveBlocks(Design design, int finished_blocks, Permit permit)
      : design_(std::move(design)), permit_(std::move(permit)), latest_(finished_blocks) {}

  std::optional<Block> next_block(const Estimates& estimates) override;
  double end_block(Nanoseconds elapsed) override;

  /// If a limit ended the campaign before its questions were answered, this is the option that sets it.
  [[nodiscard]] std::optional<std::string_view> limit_reached() const { return limit_reached_; }

 private:
  /// A condition that must run again, and the block until which it probably must.
  struct Need {
    const Condition* condition = nullptr;
    int until_block = 0;
  };

  void choose_from(const Results& results);
  [[nodiscard]] std::optional<Hold> hold_for(const Results& results, bool is_ending) const;
  [[nodiscard]] Outlook outlook() const;
  /// The option that sets a limit which the block would pass, if any.
  [[nodiscard]] std::optional<std::string_view> limit_on(const Block& block) const;

  Design design_;
  Permit permit_;
  /// The number of the latest block.
  int latest_;
  int next_analysis_ = StoppingRule::complete_blocks;
  /// These three follow from the latest analysis.
  std::vector<Need> needs_;
  int stretch_ = 1;
  std::optional<Hold> hold_;

  /// The size of the latest block, and the time of one unstretched phase in it.
  int latest_size_ = 0;
  Nanoseconds latest_hold_{};
  Nanoseconds pace_{};
  Nanoseconds elapsed_{};
  std::optional<std::string_view> limit_reached_;
};

}  // namespace wattbench
