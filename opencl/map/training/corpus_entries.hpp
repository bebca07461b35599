#pragma once

#include "base/config/setting.hpp"
#include "domain/training/training_set.hpp"
#include "opencl/map/corpus/launch.hpp"

// The corpus that `map train` was asked for.
namespace wattbench {

/// A launch, and its row, which has no costs until it is measured.
struct CorpusEntry {
  corpus::Launch launch;
  TrainingRow row;
};

/// The kernels of FILE, and then the built-in ones of --programs.
std::vector<corpus::Ladder> chosen_ladders(const std::vector<std::string>& files,
                                           const std::optional<Setting>& programs);

void print_corpus(const std::vector<corpus::Ladder>& ladders, bool as_json);

/// In the order in which they are measured. Throws InputError if features are wanted and a kernel has none.
std::vector<CorpusEntry> entries_for(const std::vector<corpus::Ladder>& ladders, bool with_features);

/// Whether the two are of the same program, kernel and size.
bool is_same_launch(const TrainingRow& one, const TrainingRow& other);

}  // namespace wattbench
