#include "store/readings/timeline.hpp"

#include <algorithm>
#include <utility>

#include "store/connection/query.hpp"
#include "store/connection/row_scan.hpp"
#include "store/readings/timings.hpp"

namespace wattbench {
namespace {

void add_contents(Database& database, Stretch& stretch) {
  const auto [start, end] = stretch.span;
  stretch.frames =
      Query(database, "SELECT count(*) FROM frames WHERE recording_id = ? AND reported_ns BETWEEN ? AND ?")
          .with(stretch.recording_id, start, end)
          .only<std::size_t>()
          .value_or(0);
  Query keys(database, R"(
    SELECT key, is_estimated FROM channels WHERE recording_id = ? AND (unit = 'W' OR is_main) ORDER BY channel_id)");
  for (const auto& [key, is_estimated] : keys.with(stretch.recording_id).tuples<std::string, bool>()) {
    stretch.power_channels.push_back({stretch.source, {key}, {.is_estimated = is_estimated}});
  }
  for (const Gap& gap :
       load_gaps(database, stretch.campaign, stretch.recording_id, {start + 1ns, end - 1ns})) {
    stretch.gaps.push_back({std::max(gap.start, start), std::min(gap.end.value_or(end), end), gap.reason});
  }
}

/// `parts` gives `recording_id`, `campaign_id`, `from_ns` and `until_ns` for its one parameter.
std::vector<Stretch> load_stretches(Database& database, std::string_view parts, std::int64_t parameter) {
  Query rows(database, fmt::format(R"(
    SELECT r.recording_id, l.campaign_id, k.host, r.source, r.clock_id, l.from_ns,
      max(l.from_ns, coalesce(l.until_ns, r.ended_ns,
        (SELECT max(reported_ns) FROM frames f WHERE f.recording_id = r.recording_id), l.from_ns)),
      coalesce((SELECT utc_offset_ns FROM clock_anchors a WHERE a.clock_id = r.clock_id AND a.from_ns <= l.from_ns
                ORDER BY a.from_ns DESC LIMIT 1), 0)
    FROM ({}) l JOIN recordings r USING (recording_id) JOIN clocks k USING (clock_id)
    ORDER BY r.recording_id, l.from_ns)",
                                   parts));
  std::vector<Stretch> stretches;
  for (rows.with(parameter); rows.next();) {
    Stretch& s = stretches.emplace_back();
    rows.into(s.recording_id, s.campaign, s.host, s.source, s.clock_id, s.span.start, s.span.end,
              s.utc_offset);
    add_contents(database, s);
  }
  return stretches;
}

struct SummedTerm {
  std::int64_t channel_id = 0;
  /// The index of the choice that this term is part of.
  std::size_t sum = 0;
  /// Each timing with the time from which it applies, in order of precedence. The last applies to all times.
  std::vector<std::pair<Instant, MeterTiming>> timings;

  [[nodiscard]] const MeterTiming& timing_at(Instant time) const {
    return std::ranges::find_if(timings, [time](const auto& entry) { return entry.first <= time; })->second;
  }
};

struct PartialSum {
  double watts = 0;
  std::size_t terms = 0;
};

std::vector<SummedTerm> terms_in(Database& database, const Stretch& stretch,
                                 const std::vector<ChannelChoice>& channels) {
  Query find(database, "SELECT channel_id FROM channels WHERE recording_id = ? AND key = ?");
  Query timings(database, fmt::format(R"(
    SELECT from_ns, {} FROM timings WHERE channel_id = ? AND from_ns <= ? AND (campaign_id IS NULL OR campaign_id = ?)
    ORDER BY campaign_id IS NULL, timing_id DESC)",
                                      timing_columns));
  const auto take_dated = [](Query& row) { return std::pair{row.take<Instant>(), take_timing(row)}; };
  std::vector<SummedTerm> terms;
  for (std::size_t sum = 0; sum < channels.size(); ++sum) {
    for (const std::string& key : channels[sum].keys) {
      if (const auto id = find.with(stretch.recording_id, key).only<std::int64_t>();
          id && channels[sum].source == stretch.source) {
        terms.push_back({*id, sum, timings.with(*id, stretch.span.end, stretch.campaign).all(take_dated)});
        terms.back().timings.emplace_back(Instant::min(), MeterTiming{});
      }
    }
  }
  return terms;
}

}  // namespace

std::vector<Gap> load_gaps(Database& database, std::optional<std::int64_t> campaign,
                           std::int64_t recording_id, TimeSpan span) {
  Query rows(database, R"(
    SELECT * FROM (
      SELECT start_ns, end_ns, reason FROM imported_gaps WHERE campaign_id = ?1
      UNION ALL SELECT start_ns, end_ns, reason FROM recording_gaps
      WHERE recording_id = ?2 AND NOT EXISTS (SELECT 1 FROM campaign_recordings WHERE campaign_id = ?1 AND has_own_gaps))
    WHERE start_ns <= ?4 AND coalesce(end_ns, ?3) >= ?3 ORDER BY start_ns)");
  return rows.with(campaign, recording_id, span.start, span.end)
      .all<Gap, Instant, std::optional<Instant>, std::string>();
}

std::vector<Stretch> stretches_of_campaign(Database& database, std::int64_t campaign) {
  return load_stretches(database, "SELECT * FROM campaign_recordings WHERE campaign_id = ?", campaign);
}

std::vector<Stretch> latest_recordings(Database& database) {
  const auto latest = Query(database, R"(
    SELECT max(recording_id) FROM recordings r
    WHERE source NOT GLOB 'file:*' AND EXISTS (SELECT 1 FROM frames f WHERE f.recording_id = r.recording_id))")
                          .only<std::int64_t>();
  return load_stretches(database, R"(
    SELECT r.recording_id, NULL AS campaign_id, r.started_ns AS from_ns, r.ended_ns AS until_ns
    FROM recordings latest JOIN recordings r USING (clock_id)
    WHERE latest.recording_id = ? AND coalesce(r.ended_ns >= latest.started_ns, 1)
      AND coalesce(r.started_ns <= latest.ended_ns, 1))",
                        latest.value_or(0));
}

std::map<std::int64_t, std::int64_t> clocks_of_phases(Database& database, std::int64_t campaign) {
  Query rows(database, "SELECT phase_id, clock_id FROM phase_records WHERE campaign_id = ?");
  const auto clocks =
      rows.with(campaign).all<std::pair<std::int64_t, std::int64_t>, std::int64_t, std::int64_t>();
  return {clocks.begin(), clocks.end()};
}

void read_stretch(Database& database, const Stretch& stretch, const std::vector<ChannelChoice>& channels,
                  const VisitReading& visit) {
  const std::vector<SummedTerm> terms = terms_in(database, stretch, channels);
  if (terms.empty()) {
    return;
  }
  std::vector<PartialSum> sums(channels.size());
  std::optional<std::int64_t> frame_id;
  Reading frame;
  const auto take_sample = [&](sqlite3_value** columns) {
    if (const std::int64_t id = sqlite3_value_int64(columns[0]); std::exchange(frame_id, id) != id) {
      frame.reported = Instant(Nanoseconds(sqlite3_value_int64(columns[1])));
      frame.simulated = sqlite3_value_int(columns[2]) != 0;
      std::ranges::fill(sums, PartialSum{});
    }
    const std::int64_t channel_id = sqlite3_value_int64(columns[3]);
    for (const SummedTerm& term : terms) {
      if (term.channel_id != channel_id) {
        continue;
      }
      const MeterTiming& timing = term.timing_at(frame.reported);
      PartialSum& sum = sums[term.sum];
      sum.watts += timing.scale(sqlite3_value_double(columns[4]));
      if (++sum.terms == channels[term.sum].keys.size()) {
        visit(term.sum, {frame.reported, sum.watts, frame.simulated}, timing);
      }
    }
  };
  // Reading through the index gives the frames in order of time.
  RowScan(database, R"(
    SELECT visit(f.frame_id, f.reported_ns, f.simulated, s.channel_id, s.value)
    FROM frames f INDEXED BY frames_by_time CROSS JOIN samples s USING (frame_id)
    WHERE f.recording_id = ? AND f.reported_ns BETWEEN ? AND ?)")
      .run({stretch.recording_id, stretch.span.start.time_since_epoch().count(),
            stretch.span.end.time_since_epoch().count()},
           take_sample);
}

}  // namespace wattbench
