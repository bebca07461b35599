#pragma once

#include <string>
#include <vector>

#include "domain/training/training_set.hpp"
#include "opencl/runtime/processor_name.hpp"

// Relates a training set's processors and features to this machine's devices and a kernel's features.
namespace wattbench {

/// Returns the names of this machine's devices, as a training set stores them.
std::vector<std::string> device_names();
/// Returns text such as "0 (NVIDIA H100), 1 (a CPU)".
std::string devices_in_words(const std::vector<std::string>& devices);

std::vector<ProcessorName> whole_devices(std::size_t count);

/// Returns an empty list unless every processor is written as `INDEX[:CORES]`.
std::vector<ProcessorName> parsed_processors(const TrainingSet& set);

/// Returns an empty list unless every processor is also one of the set's own devices.
std::vector<ProcessorName> numbered_processors(const TrainingSet& set);

/// Returns the index of each of the set's features among a kernel's, or an empty list if one is not there.
std::vector<std::size_t> kernel_feature_indices(const TrainingSet& set);

}  // namespace wattbench
