#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "tests/support/simulation/simulated_campaign.hpp"

// Each study runs many simulated campaigns, with the seeds 1, 2 and so on. Its results are shares of those
// campaigns, except for `blocks` and names that end in a unit, which are means.
namespace wattbench::test {

using Rates = std::map<std::string, double>;

/// The plan of a user who changes no setting.
inline Json default_plan() { return Json::object(); }

/// A plan for a quick answer, which leaves more noise in the results.
inline Json short_plan() { return {{"phase", "4s"}, {"most_blocks", 14}}; }

/// The interaction of the disk and network loads is exactly its margin. Returns `covered` (a share of all the
/// intervals), `covered_planted`, `false_additive`, `false_not_additive` and `blocks`. With `resumes`, an
/// inconclusive campaign is resumed once.
Rates study_margin(std::uint32_t campaigns, const Json& plan, bool resumes = false);

/// All the loads add up. Returns `all_additive`, `false_not_additive`, `blocks` and `minutes`.
Rates study_nothing_planted(std::uint32_t campaigns, const Json& plan);

/// A steady 3 W board is read in whole watts, with the default plan. In half of the campaigns, one pair's
/// interaction is exactly its margin. Returns `any_verdict_false` and `blocks`.
Rates study_small_board(std::uint32_t campaigns);

/// One cause is planted, and the short plan is run. Returns `named_first` (with its size right to within 20
/// %), `absent_named`, `planted_w` and `margin_w`.
Rates study_cause(std::uint32_t campaigns, CauseKind cause);

}  // namespace wattbench::test
