#include "store/retention.hpp"

#include <algorithm>
#include <vector>

#include "core/identity.hpp"
#include "core/reading.hpp"
#include "store/query.hpp"

namespace wattbench {
namespace {

/// Holds the write lock for some tens of milliseconds.
constexpr int frames_per_batch = 2000;

struct Cutoff {
  std::int64_t recording_id = 0;
  Instant before;
};

/// This boot's readings age by its own clock, so a step of the wall clock cannot make them old.
std::vector<Cutoff> cutoffs(Database& database, Nanoseconds retention) {
  Query rows(database, R"(
    SELECT recording_id, CASE WHEN boot_id = ?1 THEN ?2 ELSE ?3 - (
      SELECT utc_offset_ns FROM clock_anchors a WHERE a.clock_id = r.clock_id ORDER BY from_ns DESC LIMIT 1) END
    FROM recordings r JOIN clocks USING (clock_id))");
  const Instant before = BootClock::now() - retention;
  std::vector<Cutoff> all;
  for (rows.with(this_clock().boot_id, before, before + utc_offset_now()); rows.next();) {
    Cutoff& cutoff = all.emplace_back();
    rows.into(cutoff.recording_id, cutoff.before);
  }
  return all;
}

/// The stretches before the cutoff that lie between campaigns. Their ends are not part of them.
std::vector<TimeSpan> unclaimed(Database& database, const Cutoff& cutoff) {
  Query claims(database,
               R"(
    SELECT from_ns - ?3 * EXISTS (SELECT 1 FROM channels JOIN timings USING (channel_id) WHERE recording_id = ?1 AND on_change),
      coalesce(until_ns, ?2)
    FROM campaign_recordings WHERE recording_id = ?1 ORDER BY from_ns)");
  // The value that a plug holds when a campaign begins was reported before it.
  const Nanoseconds lookback = MeterTiming{.on_change = true}.lookback();
  std::vector<TimeSpan> spans;
  Instant free_from = dawn_of_time;
  for (claims.with(cutoff.recording_id, end_of_time, lookback); claims.next();) {
    spans.push_back({free_from, std::min(claims.take<Instant>(), cutoff.before)});
    free_from = std::max(free_from, claims.take<Instant>());
  }
  spans.push_back({free_from, cutoff.before});
  std::erase_if(spans, [](const TimeSpan& span) { return span.end <= span.start; });
  return spans;
}

}  // namespace

bool prune_some(Database& database, Nanoseconds retention) {
  const std::string old_frames = R"( WHERE frame_id IN (
    SELECT frame_id FROM frames WHERE recording_id = ? AND reported_ns > ? AND reported_ns < ? ORDER BY reported_ns, frame_id LIMIT ?))";
  int room = frames_per_batch;
  database.transaction([&] {
    Query samples(database, "DELETE FROM samples" + old_frames);
    Query left_out(database, "DELETE FROM left_out_samples" + old_frames);
    Query frames(database, "DELETE FROM frames" + old_frames);
    Query gaps(database, "DELETE FROM recording_gaps WHERE recording_id = ? AND start_ns > ? AND end_ns < ?");
    for (const Cutoff& cutoff : cutoffs(database, retention)) {
      for (const TimeSpan& span : room > 0 ? unclaimed(database, cutoff) : std::vector<TimeSpan>{}) {
        samples.run(cutoff.recording_id, span.start, span.end, room);
        left_out.run(cutoff.recording_id, span.start, span.end, room);
        room -= frames.run(cutoff.recording_id, span.start, span.end, room);
        gaps.run(cutoff.recording_id, span.start, span.end);
      }
    }
  });
  return room == 0;
}

}  // namespace wattbench
