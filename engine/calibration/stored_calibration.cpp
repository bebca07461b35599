#include "engine/calibration/stored_calibration.hpp"

#include <algorithm>
#include <chrono>
#include <set>

#include "store/readings/calibrations.hpp"
#include "store/readings/timings.hpp"

namespace wattbench {
namespace {

/// A fit holds only at the period at which it was made.
bool holds_at(const TimingFit& fit, Nanoseconds period) {
  return std::chrono::abs(fit.period - period) < period / 4;
}

/// A reference that was taken after the campaign began is left out, so that a resumed campaign stays on one
/// scale.
MeterTiming calibrated_timing(Database& database, std::int64_t campaign, const RecordedTiming& recorded) {
  MeterTiming timing = recorded.timing;
  if (const auto stored = latest_fit(database, recorded.identity);
      stored && holds_at(stored->fit, timing.period) && timing.origin != TimingOrigin::given) {
    timing = stored->fit.applied_to(timing);
  }
  const std::vector<DatedReference> references =
      references_of(database, recorded.identity, timing.scale.gain);
  if (const auto earlier = std::ranges::find_if(
          references, [&](const DatedReference& dated) { return dated.campaign < campaign; });
      earlier != references.end()) {
    timing.scale = earlier->reference.scale;
    timing.scale_verified = earlier->reference.verifies_scale;
  }
  return timing;
}

}  // namespace

std::vector<ChannelChoice> candidate_channels(const std::vector<SourceChannels>& seen) {
  std::vector<ChannelChoice> at_wall;
  std::vector<ChannelChoice> built_in;
  for (const SourceChannels& source : seen) {
    for (const ChannelChoice& channel : default_channels(source)) {
      (traits_of(seen, channel).covers.empty() ? at_wall : built_in).push_back(channel);
    }
  }
  return at_wall.empty() ? built_in : at_wall;
}

std::vector<ChannelFit> stored_fits(Database& database, const std::vector<SourceStatus>& sources) {
  std::vector<ChannelFit> fits;
  for (const SourceStatus& source : sources) {
    for (const ChannelTraits& channel : source.channels) {
      if (const auto stored = latest_fit(database, channel.identity);
          stored && source.period && holds_at(stored->fit, *source.period)) {
        fits.push_back({source.url, channel.key, stored->fit});
      }
    }
  }
  return fits;
}

std::optional<ChannelChoice> calibrated_channel(Database& database, const std::vector<SourceChannels>& seen) {
  std::optional<ChannelChoice> choice;
  StoredFit latest;
  for (const ChannelChoice& channel : candidate_channels(seen)) {
    const auto stored = latest_fit(database, traits_of(seen, channel).identity);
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
    const MeterTiming timing = calibrated_timing(database, campaign, recorded);
    if (timing.origin != recorded.timing.origin || timing.scale != recorded.timing.scale ||
        timing.scale_verified || recorded.is_overridden || calibrated.contains(recorded.channel_id)) {
      insert_timing(database, recorded.channel_id, recorded.from, campaign, timing);
      calibrated.insert(recorded.channel_id);
    }
  }
}

}  // namespace wattbench
