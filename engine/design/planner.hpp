#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engine/design/plan.hpp"
#include "engine/design/stopping.hpp"

namespace wattbench {

/// Refuses loads and combinations that make no campaign, or one past the limit on phases.
void check_design(const Plan& plan);

std::vector<std::string> pairs_of(const std::vector<std::string>& loads);

/// The baselines, each load alone, and the plan's combinations (every pair, if it names none).
std::vector<std::string> conditions_of(const Plan& plan);

/// Every load that those conditions run, the waking baselines included.
std::vector<std::string> loads_needed(const Plan& plan);

struct Block {
  int number = 0;
  std::vector<std::string> conditions;
  /// A load keeps its pacing through a block, so that it does the same work alone and in company.
  std::uint32_t seed = 0;
};

/// Randomised complete blocks. A block's order depends only on the seed and its number.
class Planner {
 public:
  /// Without a seed, every block has the conditions in the order given.
  Planner(std::vector<std::string> conditions, std::optional<std::uint32_t> seed, int first_block,
          StoppingRule rule)
      : conditions_(std::move(conditions)), seed_(seed), next_(first_block), rule_(rule) {}

  [[nodiscard]] const StoppingRule& rule() const { return rule_; }

  std::optional<Block> next_block();

 private:
  std::vector<std::string> conditions_;
  std::optional<std::uint32_t> seed_;
  int next_;
  StoppingRule rule_;
};

}  // namespace wattbench
