#include "engine/calibration/sensor_match.hpp"

#include <algorithm>
#include <set>

#include "base/config/build_options.hpp"
#include "base/text/error.hpp"
#include "domain/campaign/condition.hpp"
#include "domain/results/work_results.hpp"
#include "firmware-bridge/scheme.hpp"
#include "machine/sensors/hardware.hpp"
#include "store/readings/readings.hpp"

namespace wattbench {
namespace {

std::set<std::string> gpus_loaded_by(const LoadSpecs& loads) {
  std::set<std::string> indices;
  for (const LoadSpec& load : loads) {
    if (load.is_on_gpu()) {
      indices.insert(load.device);
    }
  }
  return indices;
}

}  // namespace

std::vector<std::string> gpus_seen_by(const SourceInfo& info, const std::vector<OpenClDevice>& devices) {
  const bool has_one_gpu =
      std::ranges::count(devices, false, &OpenClDevice::is_cpu) == 1 &&
      std::ranges::count_if(graphics_cards(), is_compute_driver, &GraphicsCard::driver) <= 1;
  std::vector<std::string> indices;
  for (std::size_t index = 0; index < devices.size(); ++index) {
    if (!devices[index].is_cpu && info.sees_gpu(devices[index].pci_address, has_one_gpu)) {
      indices.push_back(std::to_string(index));
    }
  }
  return indices;
}

std::string gpu_measured_by(const ChannelChoice& channel, const LoadSpecs& loads) {
  require_opencl("the GPU load that " + channel.source + " needs");
  const std::vector<std::string> seen = gpus_seen_by(channel.info, opencl_devices());
  if (seen.empty()) {
    throw InputError(
        "no OpenCL device is known to be the card that {} measures{}; install that card's OpenCL driver, or "
        "use a wall meter. `wattbench doctor` lists the devices",
        channel.source, channel.info.device.empty() ? "" : ", at PCI address " + channel.info.device);
  }
  const std::set<std::string> loaded = gpus_loaded_by(loads);
  if (const auto both = std::ranges::find_first_of(seen, loaded); both != seen.end()) {
    return *both;
  }
  if (!loaded.empty()) {
    throw InputError(
        "{0} measures OpenCL device {1}, but the GPU loads run on device {2}; name the measured one, as in "
        "--loads gpu.compute:{1},gpu.memory:{1}",
        channel.source, seen.front(), *loaded.begin());
  }
  return seen.front();
}

std::vector<std::string> cards_behind(const ChannelChoice& channel, const LoadSpecs& loads) {
  if (channel.info.is_tied_to_a_card()) {
    return {channel.info.device};
  }
  const std::set<std::string> loaded = gpus_loaded_by(loads);
  if (loaded.empty() || channel.info.scope == MeterScope::cpu) {
    return {};
  }
  const std::vector<OpenClDevice> devices = opencl_devices();
  std::vector<std::string> cards;
  for (std::size_t index = 0; index < devices.size(); ++index) {
    if (loaded.contains(std::to_string(index))) {
      cards.push_back(devices[index].pci_address);
    }
  }
  return cards;
}

std::vector<SourceChannels> recorded_channels(Database& database, std::int64_t campaign) {
  std::vector<SourceChannels> sources = load_channels(database, campaign);
  for (SourceChannels& source : sources) {
    for (ChannelTraits& channel : source.channels) {
      if (channel.info.scope == MeterScope::unknown && !channel.info.is_estimated) {
        channel.info = source_info(source.source);
      }
    }
  }
  return sources;
}

SourceInfo info_of(const std::vector<SourceChannels>& seen, const ChannelChoice& channel) {
  const auto source = std::ranges::find(seen, channel.source, &SourceChannels::source);
  const ChannelTraits* traits =
      source == seen.end() || channel.keys.empty() ? nullptr : source->find(channel.keys.front());
  return traits != nullptr ? traits->info : source_info(channel.source);
}

bool uses_opencl(std::span<const TaskName> tasks) {
  return std::ranges::any_of(
      tasks, [](const TaskName& task) { return task.parameters.contains(pci_address_parameter); });
}

}  // namespace wattbench
