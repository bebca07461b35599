#include "engine/calibration/stored_calibration.hpp"

#include <algorithm>
#include <chrono>
#include <set>

#include "store/readings/calibrations.hpp"
#include "store/readings/timings.hpp"

namespace wattbench {
namespace {

/// A channel's latest fit, provided that it was made at this period.
std::optional<TimingFit> stored_fit(Database& database, const std::string& identity, Nanoseconds period) {
  const auto stored = latest_fit(database, identity, FitSources::load_patterns_and_audits);
  return stored && std::chrono::abs(stored->fit.period - period) < period / 4 ? std::optional(stored->fit)
                                                                              : std::nullopt;
}

}  // namespace

MeterTiming calibrated_timing(Database& database, const std::string& identity, MeterTiming timing,
                              const std::optional<TimingFit>& fit, std::optional<std::int64_t> campaign) {
  if (fit && timing.origin != TimingOrigin::given) {
    timing = fit->applied_to(timing);
  }
  for (const DatedReference& dated : references_of(database, identity, timing.scale.gain)) {
    if (!campaign || dated.campaign < *campaign) {
      timing.scale = dated.reference.scale;
      timing.scale_verified = dated.reference.verifies_scale;
      break;
    }
  }
  return timing;
}

double corrected_value(double live, const ChannelTraits& channel, const MeterTiming& calibrated) {
  return calibrated.scale((live - channel.scale.zero_offset) / channel.scale.gain);
}

void apply_stored_scales(Database& database, const std::vector<ChannelTraits>& channels,
                         std::vector<Sample>& values) {
  for (Sample& sample : values) {
    const auto channel = std::ranges::find(channels, sample.key, &ChannelTraits::key);
    if (channel == channels.end() || channel->unit != "W") {
      continue;
    }
    if (const MeterTiming calibrated =
            calibrated_timing(database, channel->info.identity, {.scale = channel->scale}, std::nullopt);
        calibrated.scale != channel->scale) {
      sample.value = corrected_value(sample.value, *channel, calibrated);
    }
  }
}

std::vector<ChannelFit> stored_fits(Database& database, const std::vector<SourceStatus>& sources) {
  std::vector<ChannelFit> fits;
  for (const SourceStatus& source : sources) {
    for (const ChannelTraits& channel : source.channels) {
      if (const auto fit =
              source.period ? stored_fit(database, channel.info.identity, *source.period) : std::nullopt) {
        fits.push_back({source.url, channel.key, *fit});
      }
    }
  }
  return fits;
}

std::optional<ChannelChoice> calibrated_channel(Database& database, const std::vector<SourceChannels>& seen) {
  std::optional<ChannelChoice> choice;
  StoredFit latest;
  for (const ChannelChoice& channel : candidate_channels(seen)) {
    const auto stored = latest_fit(database, channel.info.identity);
    if (!stored || !stored->was_chosen) {
      continue;
    }
    if (stored->campaign > latest.campaign) {
      choice = channel;
      latest = *stored;
    } else if (stored->campaign == latest.campaign && choice->source == channel.source) {
      choice->keys.push_back(channel.keys.front());
    }
  }
  // A part of a sum is not the machine's power.
  return choice && choice->keys.size() == latest.chosen_channels ? choice : std::nullopt;
}

void apply_stored_calibrations(Database& database, std::int64_t campaign) {
  // Once a channel has a timing of the campaign's, the recorder's later ones count only if they are copied
  // too.
  std::set<std::int64_t> calibrated;
  for (const RecordedTiming& recorded : new_recorded_timings(database, campaign)) {
    const MeterTiming timing =
        calibrated_timing(database, recorded.identity, recorded.timing,
                          stored_fit(database, recorded.identity, recorded.timing.period), campaign);
    if (timing.origin != recorded.timing.origin || timing.scale != recorded.timing.scale ||
        timing.scale_verified || recorded.is_overridden || calibrated.contains(recorded.channel_id)) {
      insert_timing(database, recorded.channel_id, recorded.from, campaign, timing);
      calibrated.insert(recorded.channel_id);
    }
  }
}

}  // namespace wattbench
