#pragma once

#include "opencl/map/training/corpus_bench.hpp"

namespace wattbench {

struct CorpusTally {
  std::size_t measured = 0;
  std::size_t failed = 0;
};

/// Measures the entries in order, and passes each campaign's rows to `keep`. It returns when they are done or
/// the bench is stopped, which should happen by the deadline. Throws Failure if the meter is lost.
CorpusTally run_corpus(CorpusBench& bench, std::span<const CorpusEntry> entries, Instant deadline,
                       const std::function<void(const std::vector<TrainingRow>&)>& keep);

}  // namespace wattbench
