#include "opencl/map/ranking/machine_devices.hpp"

#include <algorithm>

#include "base/text/error.hpp"
#include "base/text/text.hpp"
#include "opencl/map/model/kernel_features.hpp"
#include "workloads/loads/drivers/own_kernels.hpp"

namespace wattbench {

std::vector<std::string> device_names() {
  std::vector<std::string> names;
  for (const OpenClDevice& device : opencl_devices()) {
    names.emplace_back(trim(device.name));
  }
  return names;
}

std::vector<ProcessorName> parsed_processors(const TrainingSet& set) {
  std::vector<ProcessorName> names(set.processors.size());
  try {
    std::ranges::transform(set.processors, names.begin(), parse_processor);
  } catch (const InputError&) {
    return {};
  }
  return names;
}

std::vector<ProcessorName> numbered_processors(const TrainingSet& set) {
  std::vector<ProcessorName> names = parsed_processors(set);
  if (std::ranges::any_of(names,
                          [&](const ProcessorName& name) { return name.device >= set.devices.size(); })) {
    names.clear();
  }
  return names;
}

std::vector<std::size_t> places_among_kernel_features(const TrainingSet& set) {
  const std::vector<std::string>& known = kernel_feature_names();
  std::vector<std::size_t> places;
  for (const std::string& name : set.feature_names) {
    const auto found = std::ranges::find(known, name);
    if (found == known.end()) {
      return {};
    }
    places.push_back(static_cast<std::size_t>(found - known.begin()));
  }
  return places;
}

}  // namespace wattbench
