#pragma once

#include "core/output_file.hpp"
#include "core/training_set.hpp"

namespace wattbench {

/// As `read_training_table` reads it back.
void write_training_table(const TrainingSet& set, OutputFile& output);

}  // namespace wattbench
