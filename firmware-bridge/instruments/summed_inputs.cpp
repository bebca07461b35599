#include "firmware-bridge/instruments/summed_inputs.hpp"

#include <utility>

namespace wattbench {

MeterDescription describe_summed_inputs(const std::vector<std::string>& keys) {
  MeterDescription description{.channels = {{.key = polled_power_key, .is_main = true}}};
  if (keys.size() > 1) {
    for (const std::string& key : keys) {
      description.channels.push_back({.key = key, .part_of = {polled_power_key}});
    }
  }
  return description;
}

Measurement sum_of_inputs(std::vector<Sample> inputs) {
  double total_w = 0;
  for (const Sample& input : inputs) {
    total_w += input.value;
  }
  if (inputs.size() == 1) {
    inputs.clear();
  }
  inputs.push_back({polled_power_key, total_w});
  return {.samples = std::move(inputs)};
}

}  // namespace wattbench
