#pragma once

#include "base/config/setting.hpp"
#include "domain/training/training_set.hpp"
#include "opencl/map/corpus/corpus.hpp"

// The corpus that `map train` was asked for.
namespace wattbench {

/// A launch, and its row, which has no costs until it is measured.
struct CorpusEntry {
  corpus::Launch launch;
  KernelRow row;
};

/// Returns the kernels in the user's files, and then the built-in ones that --programs selects.
std::vector<corpus::Ladder> chosen_ladders(const std::vector<std::string>& files,
                                           const std::optional<Setting>& programs);

void print_corpus(const std::vector<corpus::Ladder>& ladders, bool as_json);

/// Returns the entries in the order of measuring. Throws InputError if a kernel's features cannot be counted.
std::vector<CorpusEntry> entries_for(const std::vector<corpus::Ladder>& ladders, bool with_features);

/// Whether the two rows have the same program, kernel and size.
bool is_same_launch(const KernelRow& one, const KernelRow& other);

}  // namespace wattbench
