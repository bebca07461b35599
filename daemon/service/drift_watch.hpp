#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "analysis/power-model/drift_detector.hpp"
#include "daemon/service/config.hpp"
#include "domain/results/warning.hpp"
#include "engine/calibration/meter_choice.hpp"

namespace wattbench {

/// Compares each of the service's power models with the meter of the same scope, if there is one. It logs
/// when the two drift apart, and when they agree again.
class DriftWatch {
 public:
  DriftWatch(Recorder& recorder, Config config, Notice notice);

  /// One warning for each model that has drifted from its meter.
  [[nodiscard]] Warnings warnings() const;

 private:
  struct Pairing {
    Meter meter;
    double stated_error = 0;
    DriftDetector detector;
    /// The time of the model's latest estimate, and the gaps that each source had had at its latest frame.
    std::optional<Instant> estimated_at;
    std::size_t model_gaps = 0;
    std::size_t meter_gaps = 0;
  };

  void pair_until_stopped(const std::stop_token& stop);
  void pair_models_with_meters();
  [[nodiscard]] std::optional<Meter> meter_like(const SourceInfo& model,
                                                std::vector<SourceStatus> sources) const;
  void hear(const SourceStatus& source);
  static void hear_model(const SourceStatus& source, Pairing& pairing);
  static void hear_meter(const SourceStatus& source, Pairing& pairing);
  static Warning warning_about(const std::string& model, const Pairing& pairing);

  Recorder& recorder_;
  Config config_;
  Notice notice_;
  mutable std::mutex mutex_;
  /// The keys are the URLs of the models.
  std::map<std::string, Pairing> pairings_;
  /// This applies the model of the key `model`, if no source does. It stores nothing.
  std::optional<Recorder> unrecorded_;
  std::vector<Recorder::Subscription> subscriptions_;
  std::jthread thread_;
};

}  // namespace wattbench
