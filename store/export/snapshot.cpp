#include "store/export/snapshot.hpp"

#include <array>

#include "store/query.hpp"

namespace wattbench {
namespace {

/// In order: each may refer to what has been copied before it. Rows keep their ids.
constexpr std::array copies{
    "campaign_recordings SELECT * FROM live.campaign_recordings WHERE campaign_id IN (SELECT campaign_id "
    "FROM campaign_records)",
    "campaign_loads SELECT x.* FROM campaign_records CROSS JOIN live.campaign_loads x USING (campaign_id)",
    "timing_fits SELECT x.* FROM campaign_records CROSS JOIN live.timing_fits x USING (campaign_id) ORDER BY "
    "x.rowid",
    "reference_points SELECT x.* FROM campaign_records CROSS JOIN live.reference_points x USING "
    "(campaign_id)",
    "campaign_warnings SELECT x.* FROM campaign_records CROSS JOIN live.campaign_warnings x USING "
    "(campaign_id) ORDER BY x.rowid",
    "campaign_tasks SELECT x.* FROM campaign_records CROSS JOIN live.campaign_tasks x USING (campaign_id) "
    "ORDER BY x.rowid",
    "cached_task_figures SELECT x.* FROM campaign_records CROSS JOIN live.cached_task_figures x USING "
    "(campaign_id) ORDER BY x.rowid",
    "cached_profile SELECT x.* FROM campaign_records CROSS JOIN live.cached_profile x USING (campaign_id) "
    "ORDER BY x.rowid",
    "cached_superposition SELECT x.* FROM campaign_records CROSS JOIN live.cached_superposition x USING "
    "(campaign_id) ORDER BY x.rowid",
    "phase_records SELECT x.* FROM campaign_records CROSS JOIN live.phase_records x USING (campaign_id)",
    "phase_metrics SELECT x.* FROM phase_records CROSS JOIN live.phase_metrics x USING (phase_id)",
    "phase_states SELECT x.* FROM phase_records CROSS JOIN live.phase_states x USING (phase_id)",
    "cached_phase_power SELECT x.* FROM phase_records CROSS JOIN live.cached_phase_power x USING (phase_id)",
    "cached_phase_energy SELECT x.* FROM phase_records CROSS JOIN live.cached_phase_energy x USING "
    "(phase_id)",
    "recordings SELECT * FROM live.recordings WHERE recording_id IN (SELECT recording_id FROM "
    "campaign_recordings)",
    "clocks SELECT * FROM live.clocks WHERE clock_id IN (SELECT clock_id FROM recordings UNION SELECT "
    "clock_id FROM phase_records)",
    "clock_anchors SELECT x.* FROM clocks CROSS JOIN live.clock_anchors x USING (clock_id)",
    "channels SELECT x.* FROM recordings CROSS JOIN live.channels x USING (recording_id)",
    R"(timings SELECT x.* FROM channels CROSS JOIN live.timings x USING (channel_id)
       WHERE x.campaign_id IS NULL OR x.campaign_id IN (SELECT campaign_id FROM campaign_records))",
    R"(recording_gaps SELECT x.* FROM campaign_recordings l CROSS JOIN live.recording_gaps x USING (recording_id)
       WHERE x.start_ns <= coalesce(l.until_ns, x.start_ns) AND coalesce(x.end_ns, l.from_ns) >= l.from_ns)",
    R"(frames SELECT x.frame_id, x.recording_id, x.arrived_ns, x.counter, x.simulated, x.delay_ns
       FROM campaign_recordings l CROSS JOIN live.frames x USING (recording_id)
       WHERE x.reported_ns BETWEEN l.from_ns AND coalesce(l.until_ns, 9e18))",
    "samples SELECT x.* FROM frames CROSS JOIN live.samples x USING (frame_id)",
};

}  // namespace

void write_snapshot(const Database& database, std::int64_t campaign, const std::filesystem::path& file) {
  Database snapshot(file, Database::Access::scratch);
  Query(snapshot, "ATTACH ? AS live").run(database.file().string());
  // A deferred transaction: it locks only the file that it writes, so recording goes on.
  snapshot.reading([&] {
    Query(snapshot, "INSERT INTO campaign_records SELECT * FROM live.campaign_records WHERE campaign_id = ?")
        .run(campaign);
    for (const char* copy : copies) {
      snapshot.sql().exec(std::string("INSERT OR IGNORE INTO ") + copy);
    }
    // The recordings go on in the original, but here they end with the campaign.
    snapshot.sql().exec(R"(
      UPDATE recordings SET ended_ns = (SELECT max(until_ns) FROM campaign_recordings l WHERE l.recording_id = recordings.recording_id)
      WHERE ended_ns IS NULL AND recording_id NOT IN (SELECT recording_id FROM campaign_recordings WHERE until_ns IS NULL))");
  });
}

}  // namespace wattbench
