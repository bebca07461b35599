#pragma once

#include <optional>
#include <vector>

#include "machine/processes/process_ledger.hpp"

namespace wattbench {

/// Follows the CPU time and disk traffic of the processes that /proc shows to this user. It reads the files
/// only of processes that have run, and keeps none open.
class ProcessSampler {
 public:
  ProcessSampler(Grouping grouping, bool reads_storage);

  /// Returns the processes that have run since the previous call, or since the sampler was made.
  std::vector<Consumer> sample();

  /// Returns a process of the latest sample, without its usage.
  [[nodiscard]] std::optional<Consumer> find(int pid) const;

 private:
  /// `known` is the last record under this id, or null.
  [[nodiscard]] std::optional<ProcessRecord> record_of(int pid, const ProcessRecord* known,
                                                       Instant now) const;

  Grouping grouping_;
  bool reads_storage_;
  ProcessLedger ledger_;
};

}  // namespace wattbench
