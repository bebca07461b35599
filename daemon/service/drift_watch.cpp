#include "daemon/service/drift_watch.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "base/os/wait.hpp"
#include "engine/calibration/meter_check.hpp"
#include "engine/model/model_source.hpp"

namespace wattbench {
namespace {

bool measures_the_same(const SourceInfo& meter, const SourceInfo& model) {
  return !meter.is_estimated && meter.scope == model.scope &&
         (meter.device.empty() || model.device.empty() || meter.device == model.device);
}

}  // namespace

DriftWatch::DriftWatch(Recorder& recorder, Config config, Notice notice)
    : recorder_(recorder), config_(std::move(config)), notice_(std::move(notice)) {
  const auto listener = [this](const SourceStatus& source) { hear(source); };
  subscriptions_.push_back(recorder_.subscribe(listener));
  if (std::ranges::count(config_.sources, config_.model, model_file_in) == 0) {
    const std::string url = "model:" + config_.model.value().string();
    unrecorded_.emplace(std::nullopt, [](const std::string& /*notice*/) {});
    subscriptions_.push_back(unrecorded_->subscribe(listener));
    unrecorded_->add({url, make_source(url)});
  }
  thread_ = std::jthread([this](const std::stop_token& stop) { pair_until_stopped(stop); });
}

Warnings DriftWatch::warnings() const {
  const std::lock_guard lock(mutex_);
  Warnings warnings;
  for (const auto& [model, pairing] : pairings_) {
    if (pairing.detector.drift()) {
      warnings.push_back(warning_about(model, pairing));
    }
  }
  return warnings;
}

/// A meter may come late, and may be calibrated at any time, so the pairs are checked now and then.
void DriftWatch::pair_until_stopped(const std::stop_token& stop) {
  for (Nanoseconds pause = 1s; try_sleep_for(pause, stop);
       pause = std::min<Nanoseconds>(pause * 3 / 2, 1min)) {
    try {
      pair_models_with_meters();
    } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): `status` reports a failed database
    }
  }
}

void DriftWatch::pair_models_with_meters() {
  const std::vector<SourceStatus> recorded = recorder_.status();
  std::vector<SourceStatus> models = unrecorded_ ? unrecorded_->status() : std::vector<SourceStatus>{};
  std::ranges::copy_if(recorded, std::back_inserter(models),
                       [](const SourceStatus& source) { return model_file_in(source.url).has_value(); });
  for (const SourceStatus& model : models) {
    const auto meter = model.latest ? meter_like(model.channels.front().info, recorded) : std::nullopt;
    const std::lock_guard lock(mutex_);
    if (!meter) {
      pairings_.erase(model.url);
      continue;
    }
    const double stated_error = model.latest->model_error.value();
    if (const auto known = pairings_.find(model.url); known != pairings_.end() &&
                                                      known->second.meter.channel == meter->channel &&
                                                      known->second.stated_error == stated_error) {
      known->second.meter = *meter;
    } else {
      pairings_.insert_or_assign(
          model.url, Pairing{*meter, stated_error, DriftDetector(stated_error, config_.drift_window)});
    }
  }
}

/// Returns the channel that a campaign would take if the only meters were those of the model's scope.
std::optional<Meter> DriftWatch::meter_like(const SourceInfo& model,
                                            std::vector<SourceStatus> sources) const {
  const std::vector<ChannelChoice> configured = matching_channels(channels_of(sources), config_.channel);
  for (SourceStatus& source : sources) {
    std::erase_if(source.channels,
                  [&](const ChannelTraits& channel) { return !measures_the_same(channel.info, model); });
  }
  std::erase_if(sources, [](const SourceStatus& source) {
    return source.channels.empty() || !source.period || !source.latest;
  });
  if (sources.empty()) {
    return std::nullopt;
  }
  Plan plan;
  if (configured.size() == 1 && measures_the_same(configured.front().info, model)) {
    if (std::ranges::count(sources, configured.front().source, &SourceStatus::url) == 0) {
      return std::nullopt;
    }
    plan.channel = full_name(channels_of(sources), configured.front());
  }
  Database database(config_.database, Database::Access::read_only);
  try {
    return find_meter(database, sources, plan);
  } catch (const InputError&) {
    // Nothing says which of several channels is this machine's.
    return std::nullopt;
  }
}

void DriftWatch::hear(const SourceStatus& source) {
  const std::lock_guard lock(mutex_);
  for (auto& [model, pairing] : pairings_) {
    const bool had_drifted = pairing.detector.drift().has_value();
    if (source.url == model) {
      hear_model(source, pairing);
    } else if (source.url == pairing.meter.channel.source) {
      hear_meter(source, pairing);
    }
    if (pairing.detector.drift().has_value() != had_drifted) {
      notice_(had_drifted ? fmt::format("{} agrees with {} again.", model, pairing.meter.channel.source)
                          : warning_about(model, pairing).text());
    }
  }
}

void DriftWatch::hear_model(const SourceStatus& source, Pairing& pairing) {
  const Frame& frame = *source.latest;
  const std::optional<Instant> before = std::exchange(pairing.estimated_at, frame.arrived);
  if (const bool had_gap = std::exchange(pairing.model_gaps, source.gaps) != source.gaps;
      before && !had_gap) {
    pairing.detector.add_estimate({*before, frame.arrived}, frame.samples.front().value);
  }
}

void DriftWatch::hear_meter(const SourceStatus& source, Pairing& pairing) {
  if (std::exchange(pairing.meter_gaps, source.gaps) != source.gaps) {
    pairing.detector.note_meter_gap();
  }
  const Meter& meter = pairing.meter;
  const Frame& frame =
      meter.timing.on_change && source.latest_change ? *source.latest_change : *source.latest;
  double watts = 0;
  for (const std::string& key : meter.channel.keys) {
    const auto shown = frame.value(key);
    if (!shown) {
      return;
    }
    // A live value has only the gain of the source's options, whereas a calibration may give a whole curve.
    const double printed = *shown / std::ranges::find(source.channels, key, &ChannelTraits::key)->scale.gain;
    watts += meter.timings.at(key).scale(printed);
  }
  pairing.detector.add_reading(source.latest->arrived, watts, meter.timing);
}

Warning DriftWatch::warning_about(const std::string& model, const Pairing& pairing) {
  const auto [meter_w, model_w] = pairing.detector.drift().value();
  const ChannelChoice& channel = pairing.meter.channel;
  Warning warning = text_warning(
      WarningCode::model_drift,
      fmt::format(
          "The model and the meter have drifted apart: {} estimated {:.1f} W while channel {} of {} read "
          "{:.1f} W, which is beyond the model's stated error of {:.2g} %. Check the meter, and fit the "
          "model again if the machine or its work has changed.",
          model, model_w, channel.name(), channel.source, meter_w, 100 * pairing.stated_error),
      {model, channel.source});
  warning.values.insert({{"meter_w", meter_w}, {"model_w", model_w}, {"error_share", pairing.stated_error}});
  return warning;
}

}  // namespace wattbench
