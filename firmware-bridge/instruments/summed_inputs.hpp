#pragma once

#include <string>
#include <vector>

#include "firmware-bridge/decoders/polled/measurement.hpp"

// A machine with two power supplies is fed through two inputs of a meter, such as two outlets of a PDU. Its
// main channel is their sum. If there are several inputs, each also has a channel of its own.
namespace wattbench {

MeterDescription describe_summed_inputs(const std::vector<std::string>& keys);

/// `inputs` holds the watts of every input.
Measurement sum_of_inputs(std::vector<Sample> inputs);

}  // namespace wattbench
