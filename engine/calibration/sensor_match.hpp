#pragma once

#include <span>
#include <string>
#include <vector>

#include "domain/campaign/condition.hpp"
#include "domain/meter/channel_choice.hpp"
#include "domain/results/work_results.hpp"
#include "machine/opencl_devices.hpp"
#include "store/connection/database.hpp"

// Matches a GPU's own sensor to the OpenCL devices that it measures, by PCI address.
namespace wattbench {

/// The indices of the GPUs among these devices that the channel sees, as `gpu:N` takes them.
std::vector<std::string> gpus_seen_by(const SourceInfo& info, const std::vector<OpenClDevice>& devices);

/// The index of the OpenCL device that a GPU's sensor measures. Throws InputError if there is none, or if
/// some of the loads run on a GPU and none runs on that one.
std::string gpu_measured_by(const ChannelChoice& channel, const LoadSpecs& loads);

/// The PCI addresses of the GPUs whose clocks and throttling can explain the channel's watts.
std::vector<std::string> cards_behind(const ChannelChoice& channel, const LoadSpecs& loads);

/// The channels that a campaign recorded. Format 1 stored no SourceInfo, so there it comes from the URL.
std::vector<SourceChannels> recorded_channels(Database& database, std::int64_t campaign);

/// Describes a channel. If it was never seen, the description comes from its source's URL.
SourceInfo info_of(const std::vector<SourceChannels>& seen, const ChannelChoice& channel);

/// Whether any of these tasks runs on an OpenCL device.
bool uses_opencl(std::span<const TaskName> tasks);

}  // namespace wattbench
