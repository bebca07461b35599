#pragma once

#include <string>
#include <vector>

#include "domain/training/training_set.hpp"
#include "opencl/runtime/processor_name.hpp"

// How a training set's processors stand to a machine's devices.
namespace wattbench {

/// This machine's, as a training set keeps them.
std::vector<std::string> device_names();

/// Nothing unless each is written as `INDEX[:CORES]`.
std::vector<ProcessorName> parsed_processors(const TrainingSet& set);

/// Nothing unless each is also one of the set's own devices.
std::vector<ProcessorName> numbered_processors(const TrainingSet& set);

/// The place of each of its features among a kernel's. Nothing if it has one that wattbench does not compute.
std::vector<std::size_t> places_among_kernel_features(const TrainingSet& set);

}  // namespace wattbench
