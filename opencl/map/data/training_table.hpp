#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "domain/training/training_set.hpp"
#include "formats/tables/csv_file.hpp"

// Tables with a row for each kernel and size; docs/map.md has their columns. Both throw InputError.
namespace wattbench {

/// A time that the table leaves blank is 0 here: which rows can be used depends on the processors chosen.
TrainingSet read_training_table(const std::filesystem::path& path, std::optional<DecimalMark> mark);

/// Just these features, in this order, and no costs.
std::vector<TrainingRow> read_feature_table(const std::filesystem::path& path,
                                            std::optional<DecimalMark> mark,
                                            const std::vector<std::string>& features);

}  // namespace wattbench
