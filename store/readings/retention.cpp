#include "store/readings/retention.hpp"

#include <algorithm>
#include <vector>

#include "base/os/identity.hpp"
#include "store/connection/query.hpp"
#include "store/readings/timings.hpp"

namespace wattbench {
namespace {

/// A batch of this size holds the write lock for some tens of milliseconds.
constexpr int frames_per_batch = 2000;

struct Cutoff {
  std::int64_t recording_id = 0;
  Instant before;
};

/// The date may be wrong, now or when a reading was made, so it alone never makes a reading old. This boot's
/// readings age by its own clock. Those of another boot must be old by the date, and also by the time for
/// which this host is known to have run since.
std::vector<Cutoff> cutoffs(Database& database, Nanoseconds retention) {
  Query clocks(database, R"(
    SELECT clock_id, boot_id = ?1, host = ?2 AND max(pid IS NOT NULL AND source NOT LIKE 'file:%'), min(started_ns),
      max(coalesce(ended_ns, (SELECT max(reported_ns) FROM frames f WHERE f.recording_id = r.recording_id), started_ns)),
      (SELECT utc_offset_ns FROM clock_anchors a WHERE a.clock_id = r.clock_id ORDER BY from_ns DESC LIMIT 1)
    FROM recordings r JOIN clocks USING (clock_id) GROUP BY clock_id ORDER BY clock_id DESC)");
  const ClockName own = this_clock();
  clocks.with(own.boot_id, own.host);
  const Instant now = BootClock::now();
  Nanoseconds run_since = now.time_since_epoch();
  Query recordings(database, "SELECT recording_id FROM recordings WHERE clock_id = ?");
  std::vector<Cutoff> all;
  for (const auto& [clock_id, is_this_boot, was_recorded_here, first, last, utc_offset] :
       clocks.tuples<std::int64_t, bool, bool, Instant, Instant, Nanoseconds>()) {
    const Instant its_now =
        is_this_boot ? now : std::min(now + utc_offset_now() - utc_offset, last + run_since);
    for (recordings.with(clock_id); recordings.next();) {
      all.push_back({recordings.take<std::int64_t>(), its_now - retention});
    }
    // Only the boots in which this host recorded into this very file show how long it has run.
    if (was_recorded_here && !is_this_boot) {
      run_since += last - first;
    }
  }
  return all;
}

/// The spans before the cutoff that no campaign's analysis reads. Their ends are not part of them.
std::vector<TimeSpan> unclaimed(Database& database, const Cutoff& cutoff) {
  Query claims(database, R"(
    SELECT from_ns - ?2, coalesce(until_ns + ?3, ?4) FROM campaign_recordings WHERE recording_id = ?1 ORDER BY from_ns)");
  const Margins margins = analysis_margins(database, cutoff.recording_id);
  std::vector<TimeSpan> spans;
  Instant free_from = dawn_of_time;
  for (claims.with(cutoff.recording_id, margins.before, margins.after, end_of_time); claims.next();) {
    spans.push_back({free_from, std::min(claims.take<Instant>(), cutoff.before)});
    free_from = std::max(free_from, claims.take<Instant>());
  }
  spans.push_back({free_from, cutoff.before});
  std::erase_if(spans, [](const TimeSpan& span) { return span.end <= span.start; });
  return spans;
}

}  // namespace

Pruned prune_some(Database& database, Nanoseconds retention) {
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
  return {static_cast<std::size_t>(frames_per_batch - room), room == 0};
}

}  // namespace wattbench
