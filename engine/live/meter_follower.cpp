#include "engine/live/meter_follower.hpp"

#include <algorithm>
#include <bit>
#include <iterator>
#include <map>
#include <stdexcept>
#include <utility>

#include "base/text/error.hpp"
#include "base/text/text.hpp"
#include "engine/calibration/meter_check.hpp"
#include "engine/calibration/stored_calibration.hpp"
#include "engine/model/task_model.hpp"
#include "engine/recorder/frame_queue.hpp"

namespace wattbench {
namespace {

/// Until a meter has shown its period, that is taken to be a stock board's.
constexpr Nanoseconds assumed_period = 10s;
/// A new calibration is taken up within this time.
constexpr Nanoseconds oldest_meter_choice = 30s;
/// A source's period has settled after this many frames.
constexpr std::size_t settling_frames = 16;
/// No frame announces the loss of a meter that reports on change, so its state is looked at this often.
constexpr Nanoseconds plug_check_period = 2s;

bool suits_model(const SourceInfo& modelled, const ChannelChoice& channel) {
  return !channel.info.is_estimated && !coverage_difference(modelled, channel);
}

/// Leaves each source only the channels that are wanted.
void keep_channels(std::vector<SourceStatus>& sources,
                   const std::function<bool(const ChannelChoice&)>& is_wanted) {
  for (SourceStatus& source : sources) {
    std::erase_if(source.channels, [&](const ChannelTraits& channel) {
      return !is_wanted({source.url, {channel.key}, channel.info});
    });
  }
}

class MeterFollower {
 public:
  MeterFollower(Recorder& recorder, const WantedMeter& wanted, const MeterNewsHandler& on_news)
      : recorder_(recorder), wanted_(wanted), on_news_(on_news) {}

  void run(const std::stop_token& stop) {
    FrameQueue frames(recorder_);
    choose_meter();
    while (!stop.stop_requested()) {
      const bool is_plug = meter_ && meter_->timing.on_change;
      const std::optional<HeardFrame> heard = frames.next(is_plug ? plug_check_period : 24h, stop);
      if (is_plug) {
        report_any_gap();
      }
      if (heard && !heard->frame.provenance().estimated) {
        hear(*heard);
      }
    }
  }

 private:
  struct HeardSource {
    std::size_t frames = 0;
    std::size_t channels = 0;
  };

  void hear(const HeardFrame& heard) {
    HeardSource& source = heard_[heard.source];
    const std::size_t channels = heard.channels.size();
    const bool has_new_channel = std::exchange(source.channels, channels) != channels;
    ++source.frames;
    if (has_new_channel || (source.frames <= settling_frames && std::has_single_bit(source.frames)) ||
        BootClock::now() - chosen_at_ > oldest_meter_choice) {
      choose_meter();
    }
    if (meter_ && meter_->channel.source == heard.source) {
      pass_on(heard.channels, heard.frame);
    }
  }

  /// A source that has left the service's configuration is still recorded until the running campaign ends,
  /// and a source that is not open still has its number.
  [[nodiscard]] std::vector<SourceStatus> wanted_sources() const {
    const std::vector<SourceStatus> recorded = recorder_.status();
    std::vector<SourceStatus> sources;
    for (const std::string& url : wanted_.sources) {
      const std::size_t before = sources.size();
      std::ranges::copy_if(recorded, std::back_inserter(sources),
                           [&](const SourceStatus& source) { return source.given_url == url; });
      if (sources.size() == before) {
        sources.push_back({.url = url, .given_url = url});
      }
    }
    return sources;
  }

  void choose_meter() {
    chosen_at_ = BootClock::now();
    const std::vector<SourceStatus> sources = wanted_sources();
    if (std::ranges::none_of(sources, [](const SourceStatus& source) {
          return source.latest && !source.latest->provenance().estimated;
        })) {
      return;
    }
    const std::optional<Meter> earlier = std::exchange(meter_, std::nullopt);
    try {
      meter_ = calibrated_meter(sources);
    } catch (const std::runtime_error& error) {
      // Readings whose calibration cannot be read are not used either.
      on_news_(NoMeterFollowed{error.what()});
      return;
    }
    if (!earlier || earlier->channel != meter_->channel) {
      begin_with(*std::ranges::find(sources, meter_->channel.source, &SourceStatus::url));
    }
  }

  Meter calibrated_meter(const std::vector<SourceStatus>& sources) {
    if (!wanted_.database) {
      return meter_for_model(no_calibrations_ ? *no_calibrations_ : no_calibrations_.emplace(), sources,
                             wanted_);
    }
    Database database(*wanted_.database, Database::Access::read_only);
    return meter_for_model(database, sources, wanted_);
  }

  /// A slow meter or a plug may not report again for a long time.
  void begin_with(const SourceStatus& source) {
    watts_by_key_.clear();
    passed_on_until_ = {};
    gaps_ = source.gaps;
    if (source.is_live()) {
      pass_on(source.channels, source.latest_change.value_or(*source.latest));
    }
  }

  void pass_on(const std::vector<ChannelTraits>& channels, const Frame& frame) {
    if (frame.arrived <= passed_on_until_) {
      return;
    }
    // A plug's message may hold only some of its channels, and the others keep their values.
    if (!meter_->timing.on_change) {
      watts_by_key_.clear();
    }
    const std::vector<std::string>& keys = meter_->channel.keys;
    bool has_news = false;
    for (const ChannelTraits& channel : channels) {
      if (const auto live = frame.value(channel.key); live && std::ranges::count(keys, channel.key) > 0) {
        watts_by_key_[channel.key] = corrected_value(*live, channel, meter_->timings.at(channel.key));
        has_news = true;
      }
    }
    if (!has_news || watts_by_key_.size() < keys.size()) {
      return;
    }
    Reading reading{.reported = frame.arrived, .simulated = frame.simulated};
    for (const auto& [key, watts] : watts_by_key_) {
      reading.value += watts;
    }
    passed_on_until_ = frame.arrived;
    on_news_(FollowedReading{meter_->channel.source, meter_->channel.name(), reading, meter_->timing});
  }

  void report_any_gap() {
    for (const SourceStatus& source : recorder_.status()) {
      if (source.url == meter_->channel.source && std::exchange(gaps_, source.gaps) != source.gaps &&
          source.last_gap) {
        watts_by_key_.clear();
        on_news_(FollowedGap{source.last_gap->start});
      }
    }
  }

  Recorder& recorder_;
  const WantedMeter& wanted_;
  const MeterNewsHandler& on_news_;
  std::map<std::string, HeardSource> heard_;
  std::optional<Database> no_calibrations_;
  std::optional<Meter> meter_;
  Instant chosen_at_;
  std::map<std::string, double> watts_by_key_;
  Instant passed_on_until_;
  /// The number of gaps that the meter had had when that was last looked at.
  std::size_t gaps_ = 0;
};

}  // namespace

Meter meter_for_model(Database& database, std::vector<SourceStatus> sources, const WantedMeter& wanted) {
  for (SourceStatus& source : sources) {
    source.period = source.period.value_or(assumed_period);
    if (!source.latest) {
      source.channels.clear();
    }
  }
  const auto suits = [&](const ChannelChoice& channel) { return suits_model(wanted.modelled, channel); };
  Plan plan;
  plan.calibrate = false;
  if (!trim(wanted.channel).empty() && suits(choose_power_channel(channels_of(sources), wanted.channel))) {
    plan.channel = wanted.channel;
    return find_meter(database, sources, plan).value();
  }
  // A channel that is known to measure the same is better than one of unknown scope.
  std::vector<SourceStatus> certain = sources;
  keep_channels(certain, [&](const ChannelChoice& channel) {
    return suits(channel) && channel.info.scope == wanted.modelled.scope;
  });
  keep_channels(sources, suits);
  for (const std::vector<SourceStatus>* suitable : {&certain, &sources}) {
    if (!candidate_channels(channels_of(*suitable)).empty()) {
      return find_meter(database, *suitable, plan).value();
    }
  }
  throw InputError("no channel measures what the model estimates");
}

void follow_meter(Recorder& recorder, const WantedMeter& wanted, const MeterNewsHandler& on_news,
                  const std::stop_token& stop) {
  MeterFollower(recorder, wanted, on_news).run(stop);
}

}  // namespace wattbench
