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

/// A plan whose phases have a fixed length, and whose few blocks leave more noise in the results.
inline Json short_plan() { return {{"phase", "4s"}, {"most_blocks", 14}}; }

/// An emonTx that averages over its stock period, and an emonTx3 that takes a snapshot in each.
constexpr SimulatedMeter slow_meter{.period = 9800ms, .lag = 200ms};
constexpr SimulatedMeter snapshot_meter{.period = 9900ms, .window = 300ms, .lag = 920ms};

// These machines are new, so their times include calibration and the loads' trials.

MachineModel reference_desktop(const SimulatedMeter& meter = {});
/// The reference desktop with the virtual meter's noise in each reading.
MachineModel noisy_desktop();
/// The reference desktop with a GPU that is slow to sleep, a fan, a disk that goes on writing, and other
/// work.
MachineModel harder_desktop(const SimulatedMeter& meter = {});
/// A data-centre GPU that is read by its own sensor. Its loads draw 6 W more together than apart.
MachineModel gpu_card();

/// The interaction of the disk and network loads is exactly its margin. Returns `false_additive`,
/// `false_additive_any_baseline`, `false_not_additive`, `covered_planted` and the common results. With
/// `resumes`, an inconclusive campaign is resumed once.
///
/// The common results are `blocks`, `median_minutes`, `minutes_90` (the 90th centile), `creep_found`, and the
/// shares of the intervals that hold the true value: `covered` for interactions, `covered_rises` and
/// `covered_watts`.
Rates study_margin(std::uint32_t campaigns, const MachineModel& machine, const Json& plan,
                   bool resumes = false);

/// All the loads add up. Returns `all_additive`, `false_not_additive` and the common results.
Rates study_nothing_planted(std::uint32_t campaigns, const MachineModel& machine, const Json& plan);

/// Runs `gpu.compute` and `gpu.memory` on the card. Returns `right` (both verdicts, and waking as the cause),
/// `blocks`, `median_minutes` and `minutes_90`. `near_idle`, `near_awake_gpu` and `near_rises` say whether
/// idle, that baseline's rise and the other three rises lie within 3 % of those in a block of 60 s phases.
Rates study_gpu_card(std::uint32_t campaigns);

/// A steady 3 W board is read in whole watts, with the default plan. In half of the campaigns, one pair's
/// interaction is exactly its margin. Returns `any_verdict_false` and `blocks`.
Rates study_small_board(std::uint32_t campaigns);

/// One cause is planted in the noisy desktop. Returns `named_first` (with its size right to within 20
/// %), `absent_named`, `planted_w` and `margin_w`.
Rates study_cause(std::uint32_t campaigns, CauseKind cause, const Json& plan);

}  // namespace wattbench::test
