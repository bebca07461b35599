#pragma once

#include <cstddef>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "analysis/power-model/energy_ledger.hpp"
#include "engine/live/meter_follower.hpp"
#include "engine/recorder/recorder.hpp"

namespace wattbench {

struct EnergyCounting {
  PowerModel model;
  WantedMeter meter;
  /// `Grouping::process` stands for no cgroups.
  Grouping cgroups = Grouping::process;
  std::size_t most_cgroups = 0;
};

struct EnergyReport {
  EnergyTotals totals;
  double model_error = 0;
  /// The counters of the latest sample that lay beyond what the model has seen.
  std::vector<std::string> beyond_seen;
  /// The model's inputs that the latest sample lacked.
  std::vector<std::string> missing_inputs;
};

/// Counts the joules of each component and cgroup, from a recorder's activity counters and meters.
class EnergyCounters {
 public:
  explicit EnergyCounters(Recorder& recorder);
  ~EnergyCounters();

  /// Starts, changes or ends the counting. The totals are kept. Only one thread at a time may call this.
  void configure(std::optional<EnergyCounting> counting);

  /// Any thread may call this. The result is empty while nothing is being counted.
  [[nodiscard]] std::optional<EnergyReport> report() const;

 private:
  class Worker;

  Recorder& recorder_;
  mutable std::mutex mutex_;
  EnergyLedger ledger_;
  /// This report's totals are left empty, because the ledger holds them.
  std::optional<EnergyReport> report_;
  std::unique_ptr<Worker> worker_;
};

}  // namespace wattbench
