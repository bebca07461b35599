#include "engine/evaluation/channel_notes.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/meter/clamp_checks.hpp"
#include "store/readings/readings.hpp"

namespace wattbench {
namespace {

std::optional<Warning> assumed_voltage_warning(Database& database, const Campaign& campaign,
                                               const SourceChannels& source) {
  const auto voltage = std::ranges::find_if(source.channels, may_be_assumed_voltage, &ChannelTraits::key);
  return voltage == source.channels.end()
             ? std::nullopt
             : check_voltage(first_values(database, campaign.id, source.source, voltage->key));
}

}  // namespace

Warnings channel_warnings(Database& database, const Results& results,
                          const std::vector<SourceChannels>& seen) {
  const ChannelChoice& chosen = results.campaign.channel;
  const SourceChannels& source = *std::ranges::find(seen, chosen.source, &SourceChannels::source);
  Warnings warnings;
  const auto add = [&](const std::optional<Warning>& warning) {
    if (warning && std::ranges::count(warnings, *warning) == 0) {
      warnings.push_back(*warning);
    }
  };
  // Supplies in a sum are taken to share the load.
  const double lowest_w = std::abs(std::ranges::min(results.profile, {},
                                                    [](const ProfileRow& row) { return std::abs(row.watts); })
                                       .watts) /
                          static_cast<double>(chosen.keys.size());
  for (const std::string& key : chosen.keys) {
    if (const auto& caveat = source.find(key)->caveat) {
      add(text_warning(WarningCode::channel_caveat, caveat->text()));
    }
    add(check_clamp_range(*source.find(key), lowest_w));
  }
  if (!source.find(chosen.keys.front())->is_apparent) {
    add(assumed_voltage_warning(database, results.campaign, source));
  }
  return warnings;
}

Warnings warnings_about_estimates(Database& database, const Results& results) {
  Warnings warnings;
  if (results.provenance().estimated) {
    warnings.push_back({WarningCode::watts_estimated});
    if (results.model_error() > 0) {
      warnings.back().values["error_share"] = results.model_error();
    }
  }
  for (const auto& [source, count, counters] : find_estimates_beyond_seen(database, results.campaign.id)) {
    warnings.push_back({WarningCode::beyond_model, counters, {{"source", source}, {"reading_count", count}}});
  }
  return warnings;
}

bool reads_apparent_power(Database& database, const Campaign& campaign, const SourceChannels& source) {
  return std::ranges::any_of(campaign.channel.keys,
                             [&](const std::string& key) { return source.find(key)->is_apparent; }) ||
         assumed_voltage_warning(database, campaign, source);
}

std::string coverage_of(const std::vector<SourceChannels>& seen, const ChannelChoice& channel) {
  return traits_of(seen, channel).coverage();
}

}  // namespace wattbench
