#pragma once

#include <string>
#include <vector>

#include "domain/activity/live_power.hpp"

namespace wattbench {

/// Shares each of the model's terms among the consumers, by their parts of the machine's own counters: CPU
/// time for the CPU and the memory, bytes for the disks, and `gpu_shares` for a GPU. The part of a counter
/// that the consumers do not account for is unattributed. `estimate` must be that of the sample.
LivePower attribute_power(const PowerModel& model, const ActivitySample& sample,
                          const PowerEstimate& estimate, std::vector<Consumer> consumers);

/// Replaces an estimated total with a meter's reading. The difference becomes the component `unexplained`.
/// If the meter covers only one GPU, the difference is part of its work, and its consumers share it.
void set_metered_total(LivePower& power, const MeteredPower& meter);

/// Returns the watts of one GPU's work, which leave out its idle power and the cost of waking it.
double card_work_w(const PowerModel& model, const PowerEstimate& estimate, const std::string& card);

/// Returns the same by the card's own sensor if the model is of that card alone, and otherwise the estimate.
double sensed_card_work_w(const PowerModel& model, const ActivitySample& sample,
                          const PowerEstimate& estimate, const std::string& card);

}  // namespace wattbench
