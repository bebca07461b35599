#pragma once

#include <memory>
#include <vector>

#include "daemon/service/config.hpp"
#include "domain/results/warning.hpp"
#include "engine/recorder/recorder.hpp"

namespace wattbench {

/// Compares each of the service's power models with the meter of the same scope, if there is one. It logs
/// when the two drift apart, and when they agree again.
class DriftWatch {
 public:
  DriftWatch(Recorder& recorder, const Config& config, const Notice& notice);
  ~DriftWatch();

  /// One warning for each model that has drifted from its meter.
  [[nodiscard]] Warnings warnings() const;

 private:
  class Pairing;

  std::vector<std::unique_ptr<Pairing>> pairings_;
};

}  // namespace wattbench
