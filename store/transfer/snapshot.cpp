#include "store/transfer/snapshot.hpp"

#include <vector>

#include "store/connection/query.hpp"
#include "store/connection/schema.hpp"
#include "store/readings/activity_rows.hpp"
#include "store/readings/timings.hpp"

namespace wattbench {
namespace {

/// The rows of a table, named `x`, that go into a snapshot.
struct Selection {
  std::string table;
  std::string from_where;
};

/// Lists what to copy. Each table comes after those that it refers to.
std::vector<Selection> selections(Database& database, bool has_readings) {
  const auto where = [](const std::string& table, const std::string& clause) {
    return Selection{table, fmt::format("{} x {}", table, clause)};
  };
  const auto in_stretches = [](const std::string& table) {
    return Selection{table, fmt::format(R"(stretches l CROSS JOIN frames f USING (recording_id)
      CROSS JOIN {} x USING (frame_id) WHERE f.reported_ns BETWEEN l.from_ns AND l.until_ns)",
                                        table)};
  };
  std::vector<Selection> all{
      where("clocks", R"(WHERE clock_id IN (
        SELECT clock_id FROM stretches CROSS JOIN recordings USING (recording_id)
        UNION SELECT clock_id FROM chosen CROSS JOIN phase_records USING (campaign_id)))"),
      where("clock_anchors", "WHERE clock_id IN (SELECT clock_id FROM snapshot.clocks)"),
      where("recordings", "WHERE recording_id IN (SELECT recording_id FROM stretches)"),
      where("channels", "WHERE recording_id IN (SELECT recording_id FROM stretches)"),
      where("timings", R"(WHERE campaign_id IS NULL AND channel_id IN (
        SELECT channel_id FROM stretches CROSS JOIN channels USING (recording_id)))"),
      {"recording_gaps", R"(stretches l CROSS JOIN recording_gaps x USING (recording_id)
        WHERE x.start_ns <= l.until_ns AND coalesce(x.end_ns, l.from_ns) >= l.from_ns)"},
      where("training_sets", "WHERE set_id IN chosen_sets"),
      where("training_rows", "WHERE set_id IN chosen_sets ORDER BY rowid"),
      where("training_models", "WHERE set_id IN chosen_sets")};
  if (has_readings) {
    all.insert(
        all.end(),
        {{"frames", R"(stretches l CROSS JOIN frames x USING (recording_id)
                             WHERE x.reported_ns BETWEEN l.from_ns AND l.until_ns)"},
         in_stretches("samples"),
         in_stretches("left_out_samples"),
         where("activity_layouts", "WHERE true"),
         {"activity_samples",
          "stretches l CROSS JOIN recordings r USING (recording_id) CROSS JOIN activity_samples x WHERE " +
              activity_overlaps("activity_samples", "r.clock_id", "l.from_ns", "l.until_ns")}});
  } else {
    // One frame of each recording shows whether its gaps are those of a simulated meter.
    all.push_back(where("frames", R"(WHERE frame_id IN (SELECT (SELECT f.frame_id FROM frames f
      WHERE f.recording_id = l.recording_id AND f.reported_ns BETWEEN l.from_ns AND l.until_ns LIMIT 1) FROM stretches l))"));
  }
  for (const CampaignTable& table : campaign_tables(database, "snapshot")) {
    all.push_back(where(table.name, table.rows_of("", "SELECT campaign_id FROM chosen") + table.in_order()));
  }
  return all;
}

/// Chooses the readings of the chosen campaigns, and those around them that an analysis reads.
void choose_stretches(Database& database) {
  Query recordings(database,
                   "SELECT DISTINCT recording_id FROM campaign_recordings WHERE campaign_id IN chosen");
  Query insert(database, R"(
    INSERT INTO stretches (recording_id, from_ns, until_ns) SELECT recording_id, from_ns - ?2, coalesce(until_ns + ?3, ?4)
    FROM campaign_recordings WHERE recording_id = ?1 AND campaign_id IN chosen)");
  for (const std::int64_t recording : recordings.all<std::int64_t>()) {
    const Margins margins = analysis_margins(database, recording);
    insert.run(recording, margins.before, margins.after, end_of_time);
  }
}

/// The source's own connection does the copying, so the snapshot gets the rows as that connection sees them.
void write_chosen(Database& database, const std::filesystem::path& file, bool has_readings,
                  const std::function<void()>& choose) {
  {
    const Database made(file, Database::Access::scratch);
  }
  const Attachment attachment(database, "snapshot", file);
  database.sql().exec(R"(
    PRAGMA snapshot.journal_mode = OFF; PRAGMA snapshot.synchronous = OFF;
    DROP TABLE IF EXISTS temp.chosen; CREATE TEMP TABLE chosen (campaign_id INTEGER PRIMARY KEY);
    DROP TABLE IF EXISTS temp.chosen_sets; CREATE TEMP TABLE chosen_sets (set_id INTEGER PRIMARY KEY);
    DROP TABLE IF EXISTS temp.stretches; CREATE TEMP TABLE stretches (recording_id INTEGER, from_ns INTEGER, until_ns INTEGER))");
  // A deferred transaction: it locks only the file that it writes, so recording goes on.
  database.reading([&] {
    choose();
    for (const Selection& selection : selections(database, has_readings)) {
      // A row that an earlier snapshot put there is brought up to date.
      database.sql().exec(copy_sql(database, {.table = selection.table,
                                              .into_schema = "snapshot",
                                              .rows = selection.from_where,
                                              .on_conflict = RowCopy::OnConflict::update}));
    }
    // The campaigns and recordings that are running in the original are not running in the copy.
    database.sql().exec(R"(
      UPDATE snapshot.campaign_records SET is_copy = 1 WHERE campaign_id IN chosen AND status IN ('queued', 'running');
      UPDATE snapshot.recordings AS r SET pid = NULL, process_start_ticks = NULL, ended_ns = coalesce(ended_ns,
        (SELECT max(reported_ns) FROM snapshot.frames f WHERE f.recording_id = r.recording_id), started_ns)
      WHERE recording_id IN (SELECT recording_id FROM stretches))");
  });
}

void choose_campaigns(Database& database, std::span<const std::int64_t> campaigns) {
  Query choose(database, "INSERT OR IGNORE INTO chosen (campaign_id) VALUES (?)");
  for (const std::int64_t campaign : campaigns) {
    choose.run(campaign);
  }
  choose_stretches(database);
  database.sql().exec(R"(
    INSERT INTO chosen_sets (set_id) SELECT DISTINCT set_id FROM training_rows
    WHERE campaign_uuid IN (SELECT uuid FROM chosen CROSS JOIN campaign_records USING (campaign_id)))");
}

void choose_everything(Database& database) {
  database.sql().exec(R"(
    INSERT INTO chosen (campaign_id) SELECT campaign_id FROM campaign_records;
    INSERT INTO chosen_sets (set_id) SELECT set_id FROM training_sets)");
  Query(database,
        "INSERT INTO stretches (recording_id, from_ns, until_ns) SELECT recording_id, ?, ? FROM recordings")
      .run(Instant::min(), Instant::max());
}

}  // namespace

void write_snapshot(Database& database, std::span<const std::int64_t> campaigns,
                    const std::filesystem::path& file) {
  write_chosen(database, file, true, [&] { choose_campaigns(database, campaigns); });
}

void write_whole_snapshot(Database& database, const std::filesystem::path& file) {
  write_chosen(database, file, true, [&] { choose_everything(database); });
}

void write_snapshot_without_readings(Database& database, std::span<const std::int64_t> campaigns,
                                     const std::filesystem::path& file,
                                     const std::function<void()>& meanwhile) {
  write_chosen(database, file, false, [&] {
    campaigns.empty() ? choose_everything(database) : choose_campaigns(database, campaigns);
    meanwhile();
  });
}

}  // namespace wattbench
