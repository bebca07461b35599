#include "opencl/map/ranking/machine_devices.hpp"

#include <algorithm>

#include "base/text/error.hpp"
#include "base/text/text.hpp"
#include "opencl/map/model/kernel_features.hpp"
#include "opencl/map/model/lists.hpp"
#include "workloads/loads/drivers/own_kernels.hpp"

namespace wattbench {

std::vector<std::string> device_names() {
  return transformed(opencl_devices(), [](const auto& device) { return std::string(trim(device.name)); });
}

std::string devices_in_words(const std::vector<std::string>& devices) {
  std::vector<std::string> numbered;
  numbered.reserve(devices.size());
  for (const std::string& device : devices) {
    numbered.push_back(fmt::format("{} ({})", numbered.size(), printable(device)));
  }
  return devices.empty() ? "none" : join(numbered);
}

std::vector<ProcessorName> whole_devices(std::size_t count) {
  std::vector<ProcessorName> names(count);
  for (std::size_t index = 0; index < names.size(); ++index) {
    names[index].device = index;
  }
  return names;
}

std::vector<ProcessorName> parsed_processors(const TrainingSet& set) {
  try {
    return transformed(set.processors, parse_processor);
  } catch (const InputError&) {
    return {};
  }
}

std::vector<ProcessorName> numbered_processors(const TrainingSet& set) {
  std::vector<ProcessorName> names = parsed_processors(set);
  if (std::ranges::any_of(names,
                          [&](const ProcessorName& name) { return name.device >= set.devices.size(); })) {
    names.clear();
  }
  return names;
}

std::vector<std::size_t> kernel_feature_indices(const TrainingSet& set) {
  const std::vector<std::string>& known = kernel_feature_names();
  const auto indices =
      transformed(set.feature_names, [&](const std::string& name) { return index_of(known, name); });
  return std::ranges::count(indices, known.size()) > 0 ? std::vector<std::size_t>() : indices;
}

}  // namespace wattbench
