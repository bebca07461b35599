#pragma once

#include <cstdint>
#include <filesystem>

#include "domain/training/training_set.hpp"
#include "opencl/map/commands/map_options.hpp"
#include "opencl/runtime/processor_name.hpp"
#include "store/connection/database.hpp"

// Fits and stores the models for `map train`, and prints them.
namespace wattbench {

/// Returns a set without rows that names this host, its OpenCL devices and the kernel features.
TrainingSet set_for_this_machine(const std::vector<ProcessorName>& processors);

/// Fits a model by time, and one by energy if enough rows have joules, then stores and shows them. With too
/// few rows it throws an InputError, and the rows stay.
void train_on_stored_rows(Database& database, std::int64_t set, bool as_json);

/// Stores a table's rows, and then fits, stores and shows its models in the same way.
void train_on_table(const std::filesystem::path& file, const MapOptions& options);

}  // namespace wattbench
