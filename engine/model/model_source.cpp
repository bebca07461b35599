#include "engine/model/model_source.hpp"

#include <cmath>
#include <thread>
#include <utility>

#include "analysis/power-model/estimate.hpp"
#include "base/os/identity.hpp"
#include "base/text/text.hpp"
#include "engine/model/machine_model.hpp"
#include "firmware-bridge/polled/polled_source.hpp"
#include "formats/models/model_file.hpp"
#include "machine/counters/activity_sampler.hpp"

namespace wattbench {
namespace {

constexpr std::string_view model_scheme_name = "model";
/// The kernel counts CPU time in hundredths of a second, so a shorter period would be mostly rounding.
constexpr Nanoseconds estimate_period = 500ms;

std::string identity_of_model(PowerModel model) {
  // The card's address is cleared when the card is in another slot, which does not make another model.
  model.meter.device.clear();
  return "model:" + derived_uuid("", model_to_text(model));
}

class ModelSource final : public PolledSource {
 public:
  explicit ModelSource(const SourceUrl& url) : file_(url.target) {
    if (file_.empty()) {
      throw InputError("a model source names the model's file, as in model:machine.json");
    }
  }

  void open() override {
    // The file is read only once, so that all of a recording comes from one model.
    if (!model_) {
      model_ = model_of_this_machine(file_);
      lay_out_channels();
    }
    if (!sampler_) {
      // A recorded estimate must not miss work that begins while a card rests.
      sampler_.emplace(modelled_devices(*model_, "gpu"));
      std::this_thread::sleep_for(least_sampling_time);
      require_inputs(with_presumed_values(sampler_->sample()).values);
    }
    is_first_poll_ = true;
  }

 private:
  void lay_out_channels() {
    ChannelTraits total{.key = std::string(estimate_key),
                        .unit = "W",
                        .is_main = true,
                        .covers = model_->covers,
                        .has_exact_window = true,
                        .info = {model_->meter.scope, model_->meter.device, identity_of_model(*model_)}};
    total.mark_as_estimated(model_->stated_error);
    layout = {
        estimate_period, {total}, {"the model gives only zeros", "check it with `wattbench model show`"}};
    for (const auto& [counter, range] : model_->seen) {
      layout.channels.push_back({.key = std::string(beyond_seen_prefix) + counter, .info = total.info});
    }
  }

  /// Throws MeterError if the activity lacks an input of the model. The next `open` then looks for the
  /// counters afresh.
  void require_inputs(const CounterValues& activity) {
    if (const std::vector<std::string> missing = missing_inputs(*model_, activity); !missing.empty()) {
      sampler_.reset();
      throw MeterError("the model needs activity counters that cannot be read: " + join(missing),
                       "`wattbench doctor` says which counters are absent or denied");
    }
  }

  std::vector<Sample> poll() override {
    const ActivitySample activity = with_presumed_values(sampler_->sample());
    // The first sample covers an unknown time, and one after a stall would be taken for a single period's.
    // The recorder itself notes the gap of a suspend, whose sample is empty.
    if (std::exchange(is_first_poll_, false) || activity.values.empty() ||
        activity.span.length() > silence_limit(estimate_period)) {
      return {};
    }
    require_inputs(activity.values);
    const PowerEstimate estimate = estimate_power(*model_, activity.values);
    constexpr double steps_per_watt = 1000;
    std::vector<Sample> samples{
        {std::string(estimate_key), std::round(estimate.watts * steps_per_watt) / steps_per_watt}};
    for (const std::string& counter : estimate.beyond_seen) {
      samples.push_back({std::string(beyond_seen_prefix) + counter, 1});
    }
    return samples;
  }

  void mark(Frame& frame) const override {
    frame.simulated = model_->simulated;
    frame.model_error = model_->stated_error;
  }

  std::filesystem::path file_;
  std::optional<PowerModel> model_;
  std::optional<ActivitySampler> sampler_;
  bool is_first_poll_ = true;
};

}  // namespace

void add_model_scheme() {
  add_scheme({.example = "model:FILE.json", .make = construct<ModelSource>, .names_a_file = true});
}

std::optional<std::filesystem::path> model_file_in(const std::string& url) {
  const SourceUrl parts = split_source_url(url);
  return parts.scheme == model_scheme_name ? std::optional<std::filesystem::path>(parts.target)
                                           : std::nullopt;
}

bool has_outdated_model(const SourceStatus& source) {
  const auto file = model_file_in(source.given_url);
  if (!file || source.channels.empty()) {
    return false;
  }
  try {
    return !source.channels.front().info.identity.starts_with(identity_of_model(read_model_file(*file)));
  } catch (const InputError&) {
    // The model in use is better than a damaged or missing one.
    return false;
  }
}

}  // namespace wattbench
