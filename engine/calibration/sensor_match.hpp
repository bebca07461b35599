#pragma once

#include <span>
#include <string>
#include <vector>

#include "domain/campaign/condition.hpp"
#include "domain/meter/channel_choice.hpp"
#include "domain/results/work_results.hpp"
#include "workloads/loads/drivers/own_kernels.hpp"

// Matches a GPU's own sensor to the OpenCL devices that it measures, by PCI address.
namespace wattbench {

/// The indices of the GPUs among these devices that the channel sees, as `gpu:N` takes them.
std::vector<std::string> gpus_seen_by(const MeterReach& reach, const std::vector<OpenClDevice>& devices);

/// The index of the OpenCL device that a GPU's sensor measures. Throws InputError if there is none, or if
/// some of the loads run on a GPU and none runs on that one.
std::string gpu_measured_by(const ChannelChoice& channel, const LoadSpecs& loads);

/// The PCI addresses of the GPUs whose clocks and throttling can explain the channel's watts.
std::vector<std::string> cards_behind(const ChannelChoice& channel, const LoadSpecs& loads);

/// Whether a condition holds a load that is known to draw its power outside the channel's reach.
bool has_unseen_load(const MeterReach& reach, const LoadSpecs& loads);

/// What a stored campaign's channel sees.
MeterReach stored_reach_of(const std::vector<SourceChannels>& seen, const ChannelChoice& channel);

/// Whether any of these tasks runs on an OpenCL device.
bool uses_opencl(std::span<const TaskName> tasks);

}  // namespace wattbench
