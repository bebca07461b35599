#pragma once

#include "base/os/output_file.hpp"
#include "domain/training/training_set.hpp"

namespace wattbench {

/// Writes a table that `read_training_table` reads back.
void write_training_table(const TrainingSet& set, OutputFile& output);

}  // namespace wattbench
