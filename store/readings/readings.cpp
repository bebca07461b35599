#include "store/readings/readings.hpp"

#include <algorithm>
#include <map>

#include "base/text/json.hpp"
#include "store/connection/query.hpp"

namespace wattbench {
namespace {

constexpr const char* traits_columns = R"(
  unit, is_main, covers, least_w, is_apparent, scope, device, identity, is_shared, is_estimated, nullif(caveat, ''),
  part_of)";

ChannelTraits take_traits(Query& row, std::string key) {
  ChannelTraits channel{.key = std::move(key)};
  row.into(channel.unit, channel.is_main, channel.covers, channel.least_w, channel.is_apparent,
           channel.info.scope, channel.info.device, channel.info.identity, channel.info.is_shared,
           channel.info.is_estimated);
  if (auto caveat = row.take<std::optional<std::string>>()) {
    channel.caveat = {std::move(*caveat)};
  }
  channel.part_of = Json::parse(row.take<std::string>());
  return channel;
}

}  // namespace

std::vector<SourceChannels> load_channels(Database& database, std::int64_t campaign) {
  Query rows(database, fmt::format(R"(
    WITH attached AS (
      SELECT recording_id, source, min(number) OVER (PARTITION BY source) AS number
      FROM campaign_recordings l JOIN recordings r USING (recording_id)
      LEFT JOIN campaign_sources s ON s.campaign_id = l.campaign_id AND s.recording_uuid = r.uuid
      WHERE l.campaign_id = ?)
    SELECT source, number, key, {}
    FROM attached LEFT JOIN channels USING (recording_id)
    GROUP BY source, key ORDER BY number NULLS LAST, min(recording_id), min(channel_id))",
                                   traits_columns));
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
      source->channels.push_back(take_traits(rows, std::move(*key)));
    }
  }
  return sources;
}

std::vector<ChannelTraits> load_recording_channels(Database& database, std::int64_t recording_id) {
  Query rows(database, fmt::format("SELECT key, {} FROM channels WHERE recording_id = ? ORDER BY channel_id",
                                   traits_columns));
  return rows.with(recording_id).all([](Query& row) { return take_traits(row, row.take<std::string>()); });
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
  return rows.with(campaign, source, key, end_of_time).all<double>();
}

std::vector<std::vector<CountedArrival>> load_counted_arrivals(Database& database, std::int64_t campaign) {
  Query stretches(database,
                  "SELECT recording_id, from_ns, until_ns FROM campaign_recordings WHERE campaign_id = ?");
  Query frames(database, R"(
    SELECT frame_id, counter, arrived_ns FROM frames
    WHERE recording_id = ? AND reported_ns BETWEEN ? AND ? AND counter IS NOT NULL ORDER BY frame_id)");
  std::vector<std::vector<CountedArrival>> all;
  for (const auto& [recording_id, from, until] :
       stretches.with(campaign).tuples<std::int64_t, Instant, std::optional<Instant>>()) {
    frames.with(recording_id, from, until.value_or(end_of_time));
    all.push_back(frames.all<CountedArrival, std::int64_t, std::int64_t, Instant>());
  }
  return all;
}

void save_delays(Database& database, std::span<const FrameDelay> delays) {
  Query update(database, "UPDATE frames SET delay_ns = ? WHERE frame_id = ?");
  for (const FrameDelay& delay : delays) {
    update.run(delay.delay, delay.frame_id);
  }
}

std::map<std::string, std::size_t> count_left_out_samples(Database& database, std::int64_t campaign,
                                                          const ChannelChoice& channel) {
  Query rows(database, R"(
    SELECT s.reason, count(DISTINCT s.frame_id)
    FROM (SELECT clock_id, min(start_ns) AS start_ns, max(end_ns) AS end_ns FROM phase_records
          WHERE campaign_id = ?1 GROUP BY clock_id) p
    CROSS JOIN campaign_recordings l ON l.campaign_id = ?1
    CROSS JOIN recordings r ON r.recording_id = l.recording_id AND r.clock_id = p.clock_id AND r.source = ?2
    CROSS JOIN channels c ON c.recording_id = r.recording_id AND c.key = ?3
    CROSS JOIN left_out_samples s ON s.channel_id = c.channel_id
    CROSS JOIN frames f ON f.frame_id = s.frame_id
    WHERE f.reported_ns BETWEEN p.start_ns AND p.end_ns
      OR (SELECT kind FROM campaign_records WHERE campaign_id = ?1) = 'import'
    GROUP BY s.reason)");
  std::map<std::string, std::size_t> counts;
  for (const std::string& key : channel.keys) {
    for (const auto& [reason, count] :
         rows.with(campaign, channel.source, key).tuples<std::string, std::size_t>()) {
      counts[reason] += count;
    }
  }
  return counts;
}

std::vector<EstimatesBeyondSeen> find_estimates_beyond_seen(Database& database, std::int64_t campaign) {
  Query rows(database, R"(
    SELECT r.source, count(DISTINCT f.frame_id), json_group_array(DISTINCT substr(c.key, length(?2) + 1))
    FROM (SELECT DISTINCT recording_id FROM campaign_recordings WHERE campaign_id = ?1) l
    CROSS JOIN recordings r USING (recording_id)
    CROSS JOIN channels c ON c.recording_id = r.recording_id AND instr(c.key, ?2) = 1
    CROSS JOIN phase_records p ON p.campaign_id = ?1 AND p.clock_id = r.clock_id AND p.status = 'done'
    CROSS JOIN frames f ON f.recording_id = r.recording_id AND f.reported_ns BETWEEN p.start_ns AND p.end_ns
    CROSS JOIN samples s ON s.frame_id = f.frame_id AND s.channel_id = c.channel_id
    GROUP BY r.source)");
  std::vector<EstimatesBeyondSeen> found;
  for (const auto& [source, count, counters] : rows.with(campaign, std::string(beyond_seen_prefix))
                                                   .tuples<std::string, std::int64_t, std::string>()) {
    found.push_back({source, count, Json::parse(counters).get<std::vector<std::string>>()});
  }
  return found;
}

}  // namespace wattbench
