#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "base/os/output_file.hpp"
#include "domain/training/training_set.hpp"
#include "formats/tables/csv_file.hpp"

// CSV tables with a row for each kernel and size. docs/map.md lists the columns. Reading throws InputError.
namespace wattbench {

/// A blank time is read as 0, because which rows can be used depends on the processors that are chosen later.
TrainingSet read_training_table(const std::filesystem::path& path, std::optional<DecimalMark> mark);

/// Reads only these features, in this order, and no costs.
std::vector<KernelRow> read_feature_table(const std::filesystem::path& path, std::optional<DecimalMark> mark,
                                          const std::vector<std::string>& features);

/// Writes a table that `read_training_table` reads back.
void write_training_table(const TrainingSet& set, OutputFile& output);

}  // namespace wattbench
