#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "tests/support/simulation/simulated_machine.hpp"

// Studies of many seeded, simulated campaigns. Each figure is a share of the campaigns, unless its name has a
// unit.
namespace wattbench::test {

using Rates = std::map<std::string, double>;

/// disk+net lies exactly at its margin. Gives `covered` (of all the intervals), `covered_planted`,
/// `false_additive`, `false_not_additive` and `blocks`. With `resumes`, each campaign that is inconclusive
/// gets the blocks that it asks for.
Rates study_margin(std::uint32_t campaigns, int most_blocks, bool resumes = false);

/// Nothing is planted. Gives `all_additive`, `false_not_additive`, `blocks` and `minutes`.
Rates study_nothing_planted(std::uint32_t campaigns, const SimulatedPlan& plan);

/// A steady 3 W board on a whole-watt meter, in half of the campaigns with one pair at the margin. Gives
/// `any_verdict_false`.
Rates study_small_board(std::uint32_t campaigns);

/// Gives `named_first` (and sized within 20 %) and `absent_named`.
Rates study_cause(std::uint32_t campaigns, CauseKind cause);

}  // namespace wattbench::test
