#include "engine/evaluation/channel_notes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "analysis/meter/clamp_checks.hpp"
#include "domain/results/work_results.hpp"
#include "store/readings/readings.hpp"

namespace wattbench {
namespace {

std::optional<std::string> assumed_voltage_warning(Database& database, const Campaign& campaign,
                                                   const SourceChannels& source) {
  const auto voltage = std::ranges::find_if(source.channels, may_be_assumed_voltage, &ChannelTraits::key);
  return voltage == source.channels.end()
             ? std::nullopt
             : check_voltage(first_values(database, campaign.id, source.source, voltage->key));
}

}  // namespace

std::vector<std::string> channel_warnings(Database& database, const Results& results,
                                          const std::vector<SourceChannels>& seen) {
  const ChannelChoice& chosen = results.campaign.channel;
  const SourceChannels& source = *std::ranges::find(seen, chosen.source, &SourceChannels::source);
  std::vector<std::string> warnings;
  const auto add = [&](const std::optional<std::string>& warning) {
    if (warning && !warning->empty() && std::ranges::count(warnings, *warning) == 0) {
      warnings.push_back(*warning);
    }
  };
  // Supplies in a sum are taken to share the load.
  const double lowest_w = std::abs(std::ranges::min(results.profile, {},
                                                    [](const ProfileRow& row) { return std::abs(row.watts); })
                                       .watts) /
                          static_cast<double>(chosen.keys.size());
  for (const std::string& key : chosen.keys) {
    add(source.find(key)->caveat);
    add(check_clamp_range(*source.find(key), lowest_w));
  }
  if (!source.find(chosen.keys.front())->is_apparent) {
    add(assumed_voltage_warning(database, results.campaign, source));
  }
  return warnings;
}

bool reads_apparent_power(Database& database, const Campaign& campaign, const SourceChannels& source) {
  return std::ranges::any_of(campaign.channel.keys,
                             [&](const std::string& key) { return source.find(key)->is_apparent; }) ||
         assumed_voltage_warning(database, campaign, source);
}

std::string coverage_of(const std::vector<SourceChannels>& seen, const ChannelChoice& channel) {
  if (const std::string& covers = traits_of(seen, channel).covers; !covers.empty()) {
    return covers;
  }
  return channel.source.starts_with("file:") ? "whatever the file's meter measured"
                                             : "all that its clamp or plug feeds, at the wall";
}

std::string describe_fit(const TimingFit& fit) {
  if (!fit.responds) {
    return fmt::format("they explain only {:.0f} % of its variance", 100 * fit.r_squared);
  }
  return fmt::format(
      "a window of {:.3f} s ({}) and a lag of {:.3f} s ({}), which explain {:.1f} % of its variance",
      to_seconds(fit.window),
      interval_text({to_seconds(fit.window_range.low), to_seconds(fit.window_range.high)}, 3),
      to_seconds(fit.lag), interval_text({to_seconds(fit.lag_range.low), to_seconds(fit.lag_range.high)}, 3),
      100 * fit.r_squared);
}

}  // namespace wattbench
