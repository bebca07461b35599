#include "daemon/service/drift_watch.hpp"

#include <algorithm>
#include <filesystem>
#include <functional>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <thread>
#include <utility>

#include "analysis/power-model/drift_detector.hpp"
#include "analysis/power-model/estimate.hpp"
#include "engine/live/meter_follower.hpp"
#include "engine/model/machine_model.hpp"
#include "engine/model/model_source.hpp"

namespace wattbench {

/// One model, and its meter.
class DriftWatch::Pairing {
 public:
  /// Throws InputError if the model is damaged or of other hardware.
  Pairing(Recorder& recorder, const std::filesystem::path& file, const Config& config, Notice notice)
      : url_("model:" + file.string()),
        model_(model_of_this_machine(file)),
        window_(config.drift_window),
        notice_(std::move(notice)),
        detector_(model_.stated_error, window_),
        // A model that is a source gives its estimates already.
        estimates_(
            std::ranges::count(config.sources, file, model_file_in) > 0
                ? recorder.subscribe([this, file](const SourceStatus& source) { hear_source(source, file); })
                : recorder.subscribe_to_activity([this](const ActivitySample& sample) { estimate(sample); })),
        follower_([this, &recorder, wanted = config.meter_for(model_.meter)](const std::stop_token& stop) {
          follow_meter(recorder, wanted, [this](const MeterNews& news) { hear_meter(news); }, stop);
        }) {}

  [[nodiscard]] std::optional<Warning> warning() const {
    const std::lock_guard lock(mutex_);
    return detector_.drift() ? std::optional(drift_warning()) : std::nullopt;
  }

 private:
  void estimate(const ActivitySample& sample) {
    if (const CounterValues values = with_presumed_values(sample).values;
        missing_inputs(model_, values).empty()) {
      update([&] { detector_.add_estimate(sample.span, estimate_power(model_, values).watts); });
    }
  }

  void hear_source(const SourceStatus& source, const std::filesystem::path& file) {
    if (!source.latest->provenance().estimated || model_file_in(source.given_url) != file) {
      return;
    }
    const Frame& frame = *source.latest;
    const std::optional<Instant> before = std::exchange(estimated_at_, frame.arrived);
    if (const bool had_gap = std::exchange(model_gaps_, source.gaps) != source.gaps; before && !had_gap) {
      update([&] { detector_.add_estimate({*before, frame.arrived}, frame.samples.front().value); });
    }
  }

  void hear_meter(const MeterNews& news) {
    const auto* heard = std::get_if<FollowedReading>(&news);
    update([&] {
      if (heard == nullptr) {
        detector_.note_meter_gap();
        return;
      }
      if (!meter_.source.empty() && (heard->source != meter_.source || heard->channel != meter_.channel)) {
        detector_ = DriftDetector(model_.stated_error, window_);
      }
      meter_ = *heard;
      detector_.add_reading(heard->reading.reported, heard->reading.value, heard->timing);
    });
  }

  /// Makes a change to the detector, and logs any change in its finding.
  void update(const std::function<void()>& change) {
    const std::lock_guard lock(mutex_);
    const bool had_drifted = detector_.drift().has_value();
    change();
    if (detector_.drift().has_value() != had_drifted) {
      notice_(had_drifted ? fmt::format("{} agrees with {} again.", url_, meter_.source)
                          : drift_warning().text());
    }
  }

  [[nodiscard]] Warning drift_warning() const {
    const auto [meter_w, model_w] = detector_.drift().value();
    Warning warning = text_warning(
        WarningCode::model_drift,
        fmt::format(
            "The model and the meter have drifted apart: {} estimated {:.1f} W while channel {} of {} read "
            "{:.1f} W, which is beyond the model's stated error of {:.2g} %. Check the meter, and fit the "
            "model again if the machine or its work has changed.",
            url_, model_w, meter_.channel, meter_.source, meter_w, 100 * model_.stated_error),
        {url_, meter_.source});
    warning.values.insert({{"meter_w", meter_w}, {"model_w", model_w}, {"error_share", model_.stated_error}});
    return warning;
  }

  std::string url_;
  PowerModel model_;
  Nanoseconds window_;
  Notice notice_;
  /// The time of a model source's latest estimate, and the gaps that it had had by then. The recorder's lock
  /// guards these two.
  std::optional<Instant> estimated_at_;
  std::size_t model_gaps_ = 0;
  mutable std::mutex mutex_;
  DriftDetector detector_;
  /// The meter's latest reading.
  FollowedReading meter_;
  Recorder::Subscription estimates_;
  std::jthread follower_;
};

DriftWatch::DriftWatch(Recorder& recorder, const Config& config, const Notice& notice) {
  std::set<std::optional<std::filesystem::path>> files{config.model};
  for (const std::string& url : config.sources) {
    files.insert(model_file_in(url));
  }
  files.erase(std::nullopt);
  for (const auto& file : files) {
    try {
      pairings_.push_back(std::make_unique<Pairing>(recorder, *file, config, notice));
    } catch (const InputError& error) {
      notice(fmt::format("A model is not compared with the meter: {}.", error.what()));
    }
  }
}

DriftWatch::~DriftWatch() = default;

Warnings DriftWatch::warnings() const {
  Warnings warnings;
  for (const auto& pairing : pairings_) {
    if (std::optional<Warning> warning = pairing->warning()) {
      warnings.push_back(std::move(*warning));
    }
  }
  return warnings;
}

}  // namespace wattbench
