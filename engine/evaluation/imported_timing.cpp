#include "engine/evaluation/imported_timing.hpp"

#include <algorithm>

#include "analysis/meter/phase_timing.hpp"
#include "store/readings/calibrations.hpp"
#include "store/readings/channel_reader.hpp"
#include "store/readings/readings.hpp"
#include "store/readings/timings.hpp"

namespace wattbench {

void fit_timing_from_phases(Database& database, const Campaign& campaign, std::span<const Phase> phases) {
  // Other channels are fitted too if there are few, so that `results --channel` can use them.
  constexpr std::ptrdiff_t most_channels = 6;
  const SourceChannels source = load_channels(database, campaign.id).at(0);
  const bool fits_all = std::ranges::count(source.channels, "W", &ChannelTraits::unit) <= most_channels;
  const auto is_chosen = [&](const std::string& key) {
    return std::ranges::count(campaign.channel.keys, key) > 0;
  };
  std::vector<ChannelFit> fits;
  for (const ChannelTraits& channel : source.channels) {
    if (is_chosen(channel.key) || (fits_all && channel.unit == "W")) {
      ChannelReader reader(database, {source.source, {channel.key}});
      if (const auto fit = fit_timing_to_phases(phases, reader)) {
        fits.push_back({source.source, channel.key, *fit});
      }
    }
  }
  // A standby supply does not move, so it takes the timing of the one that it is summed with.
  const auto lender = std::ranges::find_if(
      fits, [&](const ChannelFit& each) { return is_chosen(each.key) && each.fit.is_used; });
  for (const ChannelFit& own : fits) {
    const bool borrows = is_chosen(own.key) && !own.fit.is_used && lender != fits.end();
    ChannelReader reader(database, {source.source, {own.key}});
    set_campaign_timing(database, campaign.id, source.source, own.key,
                        (borrows ? lender->fit : own.fit).applied_to(first_timing(phases, reader).value()));
  }
  save_fits(database, campaign.id, fits);
}

}  // namespace wattbench
