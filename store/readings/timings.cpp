#include "store/readings/timings.hpp"

#include <algorithm>

#include "domain/meter/phase_channel.hpp"
#include "store/connection/query.hpp"

namespace wattbench {

MeterTiming take_timing(Query& row) {
  MeterTiming t;
  row.into(t.period, t.window, t.lag, t.slack, t.origin, t.on_change, t.accuracy, t.scale_verified,
           t.scale.gain, t.scale.zero_offset, t.scale.curvature, t.scale.curved_until);
  return t;
}

void insert_timing(Database& database, std::int64_t channel_id, Instant from,
                   std::optional<std::int64_t> campaign, const MeterTiming& timing) {
  Query(database, insert_sql("timings", fmt::format("channel_id, from_ns, campaign_id, {}", timing_columns)))
      .run(channel_id, from, campaign, timing.period, timing.window, timing.lag, timing.slack, timing.origin,
           timing.on_change, timing.accuracy, timing.scale_verified, timing.scale.gain,
           timing.scale.zero_offset, timing.scale.curvature, timing.scale.curved_until);
}

Margins analysis_margins(Database& database, std::int64_t recording_id) {
  Query rows(
      database,
      fmt::format("SELECT DISTINCT {} FROM channels JOIN timings USING (channel_id) WHERE recording_id = ?",
                  timing_columns));
  Margins margins;
  for (const MeterTiming& timing : rows.with(recording_id).all(take_timing)) {
    const TimeSpan context = with_context({}, timing);
    const Nanoseconds lag = std::chrono::abs(timing.lag);
    margins.before = std::max(margins.before, lag + timing.lookback() - context.start.time_since_epoch());
    margins.after = std::max(margins.after, lag + context.end.time_since_epoch());
  }
  return margins;
}

Nanoseconds longest_lag(Database& database, std::int64_t campaign) {
  return Query(database, R"(
    SELECT max(lag_ns) FROM campaign_recordings l JOIN channels USING (recording_id) JOIN timings t USING (channel_id)
    WHERE l.campaign_id = ? AND t.campaign_id IS NULL)")
      .with(campaign)
      .only<Nanoseconds>()
      .value_or(0s);
}

std::optional<MeterTiming> campaign_timing(Database& database, std::int64_t campaign,
                                           const std::string& source, const std::string& key) {
  Query row(database, fmt::format(R"(
    SELECT {} FROM timings JOIN channels USING (channel_id) JOIN recordings USING (recording_id)
    WHERE campaign_id = ? AND source = ? AND key = ? ORDER BY timing_id DESC)",
                                  timing_columns));
  return row.with(campaign, source, key).next() ? std::optional(take_timing(row)) : std::nullopt;
}

std::vector<RecordedTiming> new_recorded_timings(Database& database, std::int64_t campaign) {
  Query rows(database, fmt::format(R"(
    WITH recorded AS (
      SELECT channel_id, identity,
        (SELECT max(timing_id) FROM timings t WHERE t.channel_id = c.channel_id AND t.campaign_id = ?1) AS own_id,
        (SELECT max(timing_id) FROM timings t
         WHERE t.channel_id = c.channel_id AND t.campaign_id IS NULL AND t.from_ns <= l.from_ns) AS first_id
      FROM campaign_recordings l JOIN channels c USING (recording_id)
      WHERE l.campaign_id = ?1 AND until_ns IS NULL AND unit IN ('W', ''))
    SELECT channel_id, identity, from_ns, own_id IS NOT NULL, {} FROM recorded JOIN timings USING (channel_id)
    WHERE campaign_id IS NULL AND timing_id >= max(coalesce(own_id, 0), coalesce(first_id, 0)) ORDER BY timing_id)",
                                   timing_columns));
  return rows.with(campaign).all([](Query& row) {
    return RecordedTiming{row.take<std::int64_t>(), row.take<std::string>(), row.take<Instant>(),
                          row.take<bool>(), take_timing(row)};
  });
}

void set_campaign_timing(Database& database, std::int64_t campaign, const std::string& source,
                         const std::string& key, const MeterTiming& timing) {
  Query channels(database, R"(
    SELECT channel_id, from_ns FROM campaign_recordings JOIN recordings USING (recording_id) JOIN channels USING (recording_id)
    WHERE campaign_id = ? AND until_ns IS NULL AND source = ? AND key = ?)");
  for (const auto& [channel_id, from] :
       channels.with(campaign, source, key).tuples<std::int64_t, Instant>()) {
    insert_timing(database, channel_id, from, campaign, timing);
  }
}

}  // namespace wattbench
