#include "daemon/campaign/imported_timing.hpp"

#include <algorithm>

#include "analysis/phase_timing.hpp"
#include "store/calibrations.hpp"
#include "store/channel_reader.hpp"
#include "store/readings.hpp"
#include "store/timings.hpp"

namespace wattbench {

void fit_timing_from_phases(Database& database, const Campaign& campaign, std::span<const Phase> phases) {
  // The others are fitted for the sake of a second look, while that is cheap.
  constexpr std::ptrdiff_t most_channels = 6;
  const SourceChannels source = load_channels(database, campaign.id).at(0);
  const bool fits_all = std::ranges::count(source.channels, "W", &ChannelTraits::unit) <= most_channels;
  for (const ChannelTraits& channel : source.channels) {
    if (std::ranges::count(campaign.channel.keys, channel.key) == 0 && !(fits_all && channel.unit == "W")) {
      continue;
    }
    ChannelReader reader(database, {source.source, {channel.key}});
    if (const auto fit = fit_timing_to_phases(phases, reader)) {
      save_fits(database, campaign.id, std::vector<ChannelFit>{{source.source, channel.key, *fit}});
      set_campaign_timing(database, campaign.id, source.source, channel.key,
                          fit->applied_to(*reader.open(phases.front())));
    }
  }
}

}  // namespace wattbench
