#include "store/readings/readings.hpp"

#include <algorithm>
#include <map>

#include "base/text/json.hpp"
#include "store/connection/query.hpp"

namespace wattbench {

std::vector<SourceChannels> load_channels(Database& database, std::int64_t campaign) {
  Query rows(database, R"(
    WITH attached AS (
      SELECT recording_id, source, min(number) OVER (PARTITION BY source) AS number
      FROM campaign_recordings l JOIN recordings r USING (recording_id)
      LEFT JOIN campaign_sources s ON s.campaign_id = l.campaign_id AND s.recording_uuid = r.uuid
      WHERE l.campaign_id = ?)
    SELECT source, number, key, unit, is_main, covers, least_w, is_apparent, scope, device, identity, is_shared,
      nullif(caveat, ''), part_of
    FROM attached LEFT JOIN channels USING (recording_id)
    GROUP BY source, key ORDER BY number NULLS LAST, min(recording_id), min(channel_id))");
  // The nodes that share a number were given as one URL. The first of them stands for it.
  std::map<int, std::string> given_urls;
  std::vector<SourceChannels> sources;
  for (rows.with(campaign); rows.next();) {
    const auto url = rows.take<std::string>();
    const auto number = rows.take<std::optional<int>>();
    auto source = std::ranges::find(sources, url, &SourceChannels::source);
    if (source == sources.end()) {
      source =
          sources.insert(source, {url, {}, number ? given_urls.try_emplace(*number, url).first->second : ""});
    }
    if (auto key = rows.take<std::optional<std::string>>()) {
      ChannelTraits& channel = source->channels.emplace_back();
      channel.key = std::move(*key);
      rows.into(channel.unit, channel.is_main, channel.covers, channel.least_w, channel.is_apparent,
                channel.info.scope, channel.info.device, channel.info.identity, channel.info.is_shared);
      if (auto caveat = rows.take<std::optional<std::string>>()) {
        channel.caveat = {std::move(*caveat)};
      }
      channel.part_of = Json::parse(rows.take<std::string>());
    }
  }
  return sources;
}

std::vector<double> first_values(Database& database, std::int64_t campaign, const std::string& source,
                                 const std::string& key) {
  Query rows(database, R"(
    SELECT s.value FROM campaign_recordings l CROSS JOIN recordings r USING (recording_id)
    CROSS JOIN channels c USING (recording_id) CROSS JOIN frames f USING (recording_id)
    CROSS JOIN samples s USING (frame_id, channel_id)
    WHERE l.campaign_id = ? AND r.source = ? AND c.key = ? AND f.reported_ns BETWEEN l.from_ns AND coalesce(l.until_ns, ?)
      AND NOT f.simulated
    LIMIT 200)");
  std::vector<double> values;
  for (rows.with(campaign, source, key, end_of_time); rows.next();) {
    values.push_back(rows.take<double>());
  }
  return values;
}

std::vector<std::vector<CountedArrival>> load_counted_arrivals(Database& database, std::int64_t campaign) {
  Query stretches(database,
                  "SELECT recording_id, from_ns, until_ns FROM campaign_recordings WHERE campaign_id = ?");
  Query frames(database, R"(
    SELECT frame_id, counter, arrived_ns FROM frames
    WHERE recording_id = ? AND reported_ns BETWEEN ? AND ? AND counter IS NOT NULL ORDER BY frame_id)");
  std::vector<std::vector<CountedArrival>> all;
  for (stretches.with(campaign); stretches.next();) {
    const auto recording_id = stretches.take<std::int64_t>();
    const auto from = stretches.take<Instant>();
    auto& arrivals = all.emplace_back();
    for (frames.with(recording_id, from, stretches.take<std::optional<Instant>>().value_or(end_of_time));
         frames.next();) {
      CountedArrival& arrival = arrivals.emplace_back();
      frames.into(arrival.frame_id, arrival.counter, arrival.arrived);
    }
  }
  return all;
}

void save_delays(Database& database, std::span<const FrameDelay> delays) {
  Query update(database, "UPDATE frames SET delay_ns = ? WHERE frame_id = ?");
  for (const FrameDelay& delay : delays) {
    update.run(delay.delay, delay.frame_id);
  }
}

}  // namespace wattbench
