#include "store/export/snapshot.hpp"

#include <array>

#include "store/campaign_tables.hpp"
#include "store/timing_row.hpp"

namespace wattbench {
namespace {

/// In order: each may refer to what has been copied before it.
constexpr std::array raw_data_copies{
    "recordings SELECT * FROM live.recordings WHERE recording_id IN (SELECT recording_id FROM stretches)",
    R"(clocks SELECT * FROM live.clocks WHERE clock_id IN (
         SELECT clock_id FROM stretches CROSS JOIN recordings USING (recording_id)
         UNION SELECT clock_id FROM chosen CROSS JOIN phase_records USING (campaign_id)))",
    "clock_anchors SELECT x.* FROM clocks CROSS JOIN live.clock_anchors x USING (clock_id)",
    "channels SELECT * FROM live.channels WHERE recording_id IN (SELECT recording_id FROM stretches)",
    R"(timings SELECT * FROM live.timings WHERE campaign_id IS NULL AND channel_id IN (
         SELECT channel_id FROM stretches CROSS JOIN channels USING (recording_id)))",
    R"(recording_gaps SELECT x.* FROM stretches l CROSS JOIN live.recording_gaps x USING (recording_id)
       WHERE x.start_ns <= l.until_ns AND coalesce(x.end_ns, l.from_ns) >= l.from_ns)",
    R"(frames SELECT x.frame_id, x.recording_id, x.arrived_ns, x.counter, x.simulated, x.delay_ns
       FROM stretches l CROSS JOIN live.frames x USING (recording_id)
       WHERE x.reported_ns BETWEEN l.from_ns AND l.until_ns)",
    R"(samples SELECT x.* FROM stretches l CROSS JOIN live.frames f USING (recording_id)
       CROSS JOIN live.samples x USING (frame_id) WHERE f.reported_ns BETWEEN l.from_ns AND l.until_ns)",
    "training_sets SELECT * FROM live.training_sets WHERE set_id IN chosen_sets",
    "training_rows SELECT * FROM live.training_rows WHERE set_id IN chosen_sets ORDER BY rowid",
    "training_models SELECT * FROM live.training_models WHERE set_id IN chosen_sets",
};

/// An analysis reads a little beyond a campaign's ends: minutes, for a meter that reports only on change.
void choose_stretches(Database& snapshot) {
  Query stretches(snapshot, R"(
    SELECT campaign_id, recording_id, from_ns, until_ns FROM chosen CROSS JOIN live.campaign_recordings USING (campaign_id))");
  Query timings(snapshot, fmt::format(R"(
    SELECT {} FROM live.channels JOIN live.timings USING (channel_id)
    WHERE recording_id = ?2 AND (campaign_id = ?1 OR campaign_id IS NULL))",
                                      timing_columns));
  Query insert(snapshot, "INSERT INTO stretches VALUES (?, ?, ?)");
  while (stretches.next()) {
    std::int64_t campaign = 0;
    std::int64_t recording = 0;
    Instant from;
    std::optional<Instant> until;
    stretches.into(campaign, recording, from, until);
    Nanoseconds before{};
    Nanoseconds after{};
    for (timings.with(campaign, recording); timings.next();) {
      const MeterTiming timing = take_timing(timings);
      before = std::max(before, timing.lookback() + std::chrono::abs(timing.lag));
      after = std::max(after, timing.lag);
    }
    insert.run(recording, from - before, until ? *until + after : end_of_time);
  }
}

void write_chosen(const Database& database, const std::filesystem::path& file,
                  const std::function<void(Database&)>& choose) {
  Database snapshot(file, Database::Access::scratch);
  Query(snapshot, "ATTACH ? AS live").run(database.file().string());
  snapshot.sql().exec(R"(
    CREATE TEMP TABLE chosen (campaign_id INTEGER PRIMARY KEY);
    CREATE TEMP TABLE chosen_sets (set_id INTEGER PRIMARY KEY);
    CREATE TEMP TABLE stretches (recording_id INTEGER, from_ns INTEGER, until_ns INTEGER))");
  // A deferred transaction: it locks only the file that it writes, so recording goes on.
  snapshot.reading([&] {
    choose(snapshot);
    for (const CampaignTable& table : campaign_tables(snapshot)) {
      snapshot.sql().exec(fmt::format("INSERT INTO {0} SELECT * FROM live.{0} {1}{2}", table.name,
                                      table.rows_of("live", "SELECT campaign_id FROM chosen"),
                                      table.in_order()));
    }
    for (const char* copy : raw_data_copies) {
      snapshot.sql().exec(std::string("INSERT OR REPLACE INTO ") + copy);
    }
    // What goes on in the original does not go on here.
    snapshot.sql().exec(R"(
      UPDATE campaign_records SET is_copy = 1 WHERE campaign_id IN chosen AND status IN ('queued', 'running');
      UPDATE recordings SET pid = NULL, process_start_ticks = NULL, ended_ns = coalesce(ended_ns,
        (SELECT max(reported_ns) FROM frames f WHERE f.recording_id = recordings.recording_id), started_ns)
      WHERE recording_id IN (SELECT recording_id FROM stretches))");
  });
}

}  // namespace

void write_snapshot(const Database& database, std::span<const std::int64_t> campaigns,
                    const std::filesystem::path& file) {
  write_chosen(database, file, [&](Database& snapshot) {
    Query choose(snapshot, "INSERT OR IGNORE INTO chosen VALUES (?)");
    for (const std::int64_t campaign : campaigns) {
      choose.run(campaign);
    }
    choose_stretches(snapshot);
    snapshot.sql().exec(R"(
      INSERT INTO chosen_sets SELECT DISTINCT set_id FROM live.training_rows
      WHERE campaign_uuid IN (SELECT uuid FROM chosen CROSS JOIN live.campaign_records USING (campaign_id)))");
  });
}

void write_whole_snapshot(const Database& database, const std::filesystem::path& file) {
  write_chosen(database, file, [](Database& snapshot) {
    snapshot.sql().exec("INSERT INTO chosen SELECT campaign_id FROM live.campaign_records");
    snapshot.sql().exec("INSERT INTO chosen_sets SELECT set_id FROM live.training_sets");
    Query(snapshot, "INSERT INTO stretches SELECT recording_id, ?, ? FROM live.recordings")
        .run(Instant::min(), Instant::max());
  });
}

}  // namespace wattbench
