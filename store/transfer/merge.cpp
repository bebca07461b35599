#include "store/transfer/merge.hpp"

#include <sqlite3.h>

#include <algorithm>
#include <array>
#include <ranges>
#include <set>
#include <tuple>

#include "base/text/text.hpp"
#include "store/campaigns/campaigns.hpp"
#include "store/campaigns/phases.hpp"
#include "store/connection/query.hpp"
#include "store/connection/schema.hpp"
#include "store/readings/readings.hpp"
#include "store/training/training_sets.hpp"
#include "store/transfer/merge_raw_data.hpp"

namespace wattbench {
namespace {

constexpr std::array id_tables{"campaign_ids",  "phase_ids",   "clock_ids",
                               "recording_ids", "channel_ids", "frame_ids"};

/// How far a copy of a campaign has got. Nothing that happens to a campaign makes its progress less.
struct CopyProgress {
  /// The recording and start of each of its stretches. Each resumption adds some.
  std::set<std::tuple<std::string, Instant>> stretches;
  /// The numbers of phases and of finished ones, the rank of its status, and whether results are cached.
  std::array<std::int64_t, 4> steps{};
  /// Whether it is running or queued in this very database.
  bool is_live = false;
};

CopyProgress progress_of(Database& database, const char* schema, std::int64_t campaign) {
  Query rows(database, fmt::format(R"(
    SELECT uuid, from_ns FROM {0}.campaign_recordings JOIN {0}.recordings USING (recording_id) WHERE campaign_id = ?)",
                                   schema));
  const auto stretches = rows.with(campaign).tuples<std::string, Instant>();
  CopyProgress progress{{stretches.begin(), stretches.end()}};
  Query steps(database, fmt::format(R"(
    SELECT count(p.phase_id), count(*) FILTER (WHERE p.status NOT IN ('running', 'interrupted')),
      CASE c.status WHEN 'queued' THEN 0 WHEN 'running' THEN 1 WHEN 'interrupted' THEN 2 ELSE 3 END,
      EXISTS (SELECT 1 FROM {0}.cached_profile WHERE campaign_id = ?1) AND c.status NOT IN ('queued', 'running'),
      c.status IN ('queued', 'running') AND NOT is_copy
    FROM {0}.campaign_records c LEFT JOIN {0}.phase_records p USING (campaign_id) WHERE c.campaign_id = ?1)",
                                    schema));
  steps.with(campaign).next();
  steps.into(progress.steps[0], progress.steps[1], progress.steps[2], progress.steps[3], progress.is_live);
  return progress;
}

MergeOutcome choose_copy(const CopyProgress& ours, const CopyProgress& theirs) {
  const bool has_all_of_ours = std::ranges::includes(theirs.stretches, ours.stretches);
  const bool has_more = !std::ranges::includes(ours.stretches, theirs.stretches);
  if (has_more) {
    return has_all_of_ours && !ours.is_live ? MergeOutcome::updated : MergeOutcome::diverged;
  }
  return has_all_of_ours && !ours.is_live && theirs.steps > ours.steps ? MergeOutcome::updated
                                                                       : MergeOutcome::kept;
}

/// Gives each of their campaigns its id here, and puts those that are to be taken in `campaign_ids`.
std::vector<MergedCampaign> choose_campaigns(Database& database) {
  auto last_id = Query(database, "SELECT seq FROM main.sqlite_sequence WHERE name = 'campaign_records'")
                     .only<std::int64_t>()
                     .value_or(0);
  Query take(database, "INSERT INTO campaign_ids (theirs, ours) VALUES (?, ?)");
  Query rows(database, R"(
    SELECT x.campaign_id, c.campaign_id FROM theirs.campaign_records x LEFT JOIN main.campaign_records c USING (uuid)
    ORDER BY x.campaign_id)");
  std::vector<MergedCampaign> merged;
  for (const auto& [theirs, known] : rows.tuples<std::int64_t, std::optional<std::int64_t>>()) {
    const std::int64_t ours = known ? *known : ++last_id;
    const MergeOutcome outcome =
        known ? choose_copy(progress_of(database, "main", ours), progress_of(database, "theirs", theirs))
              : MergeOutcome::added;
    if (outcome == MergeOutcome::added || outcome == MergeOutcome::updated) {
      take.run(theirs, ours);
    }
    merged.push_back({{.id = ours}, outcome});
  }
  return merged;
}

/// One file of readings, imported under two names, is one recording. It keeps the name that it has here.
void rename_sources(Database& database, const std::vector<CampaignTable>& tables) {
  Query renamed(database, R"(
    SELECT c.ours, x.source, r.source FROM campaign_ids c
    CROSS JOIN theirs.campaign_recordings l ON l.campaign_id = c.theirs
    CROSS JOIN theirs.recordings x USING (recording_id) CROSS JOIN main.recordings r USING (uuid)
    WHERE x.source != r.source)");
  for (const auto& [campaign, their_name, our_name] :
       renamed.tuples<std::int64_t, std::string, std::string>()) {
    for (const CampaignTable& table : tables) {
      if (std::ranges::count(columns_of(database, table.name), "source") > 0) {
        Query(database, fmt::format("UPDATE main.{} SET source = ?3 {} AND source = ?2", table.name,
                                    table.rows_of("main", "?1")))
            .run(campaign, their_name, our_name);
      }
    }
  }
}

void take_campaigns(Database& database) {
  const std::vector<CampaignTable> tables = campaign_tables(database);
  database.sql().exec(R"(
    INSERT INTO phase_ids (theirs, ours) SELECT phase_id,
      coalesce((SELECT max(phase_id) FROM main.phase_records), 0) + row_number() OVER (ORDER BY phase_id)
    FROM theirs.phase_records WHERE campaign_id IN (SELECT theirs FROM campaign_ids))");
  for (const CampaignTable& table : std::views::reverse(tables)) {
    database.sql().exec(fmt::format("DELETE FROM main.{} {}", table.name,
                                    table.rows_of("main", "SELECT ours FROM campaign_ids")));
  }
  for (const CampaignTable& table : tables) {
    copy_rows(database, table.name,
              table.rows_of("theirs", "SELECT theirs FROM campaign_ids") + table.in_order());
  }
  rename_sources(database, tables);
  database.sql().exec(R"(
    UPDATE main.campaign_records
    SET is_copy = 1, reason = iif(status IN ('queued', 'running'), 'as of the copy that was merged', reason)
    WHERE campaign_id IN (SELECT ours FROM campaign_ids))");
}

/// A set is identified by its UUID. Of two copies of a row or a model, the later one is kept.
void take_training_sets(Database& database) {
  database.sql().exec(R"(
    INSERT OR IGNORE INTO main.training_sets (uuid, host, file, devices, processors, features)
    SELECT uuid, host, file, devices, processors, features FROM theirs.training_sets ORDER BY set_id)");
  for (const char* table : {"training_rows", "training_models"}) {
    const RowCopy copy{.table = table,
                       .from_schema = "theirs",
                       .rows = fmt::format(R"(theirs.{} x JOIN theirs.training_sets t ON t.set_id = x.set_id
                         JOIN main.training_sets s ON s.uuid = t.uuid WHERE true ORDER BY x.rowid)",
                                           table),
                       .on_conflict = RowCopy::OnConflict::update,
                       .replaced = {{"set_id", "s.set_id"}}};
    database.sql().exec(copy_sql(database, copy) + " WHERE excluded.saved_utc_ns > saved_utc_ns");
  }
}

/// Whatever is wrong with the file must show now, and not later as a fault of the database that it went into.
void check_sound(Database& source, const std::filesystem::path& file) {
  try {
    source.reading([&] {
      if (const auto fault = Query(source, "PRAGMA main.integrity_check(1)").only<std::string>();
          fault != "ok") {
        throw Failure("{}", split(fault.value_or(""), '\n').back());
      }
      if (const auto table = Query(source, "PRAGMA main.foreign_key_check").only<std::string>()) {
        throw Failure("its table {} refers to rows that are missing", *table);
      }
      check_tables(source);
      for (Query campaigns(source, "SELECT campaign_id FROM campaign_records"); campaigns.next();) {
        const Campaign campaign = load_campaign(source, campaigns.take<std::int64_t>());
        load_phases(source, campaign.id);
        load_channels(source, campaign.id);
      }
      for (const TrainingSet& set : list_training_sets(source)) {
        load_training_set(source, set.id);
      }
      load_models(source);
    });
  } catch (const InputError& error) {
    throw InputError("{} cannot be merged: {}", file.string(), error.what());
  } catch (const std::exception& error) {
    throw InputError("{} is damaged: {}", file.string(), error.what());
  }
}

std::vector<MergedCampaign> merge_attached(Database& database) {
  for (const char* table : id_tables) {
    database.sql().exec(
        fmt::format("CREATE TEMP TABLE IF NOT EXISTS {0} (theirs INTEGER PRIMARY KEY, ours INTEGER UNIQUE); "
                    "DELETE FROM {0}",
                    table));
  }
  std::vector<MergedCampaign> merged;
  // BEGIN IMMEDIATE would also lock their file against its recorder, so an empty DELETE locks only ours.
  database.reading([&] {
    database.sql().exec("DELETE FROM main.clocks WHERE false");
    merged = choose_campaigns(database);
    merge_raw_data(database);
    take_campaigns(database);
    take_training_sets(database);
    for (MergedCampaign& each : merged) {
      each.campaign = load_campaign(database, each.campaign.id);
    }
  });
  return merged;
}

}  // namespace

std::vector<MergedCampaign> merge_file(Database& into, const std::filesystem::path& file) {
  // A second `merge *.db` names the target among the files.
  if (std::error_code missing; std::filesystem::equivalent(file, into.file(), missing)) {
    return {};
  }
  if (std::error_code unreadable; !std::filesystem::exists(file, unreadable) && !unreadable) {
    throw InputError("there is no file {}", file.string());
  }
  Database source(file, Database::Access::read_only);
  check_sound(source, file);
  try {
    const Attachment attachment(into, "theirs", source);
    return merge_attached(into);
  } catch (const SQLite::Exception& error) {
    if (const int code = error.getErrorCode(); code == SQLITE_ERROR || code == SQLITE_CONSTRAINT) {
      throw InputError("{} is damaged: {}", file.string(), error.what());
    }
    throw Failure("cannot merge {} into {}: {}", file.string(), into.file().string(), error.what());
  }
}

}  // namespace wattbench
