#include <SQLiteCpp/SQLiteCpp.h>
#include <fmt/core.h>
#include <sqlite3.h>

#include <cmath>

#include "base/text/text.hpp"
#include "store/campaigns/campaigns.hpp"
#include "store/campaigns/phases.hpp"
#include "store/campaigns/results_cache.hpp"
#include "store/connection/schema.hpp"
#include "store/readings/retention.hpp"
#include "store/readings/timings.hpp"
#include "tests/support/sandbox.hpp"
#include "tests/support/stored_rig.hpp"

namespace wattbench::test {
namespace {

class Schema : public Sandbox {
 protected:
  void copy_format_one(const std::string& file) const {
    std::filesystem::copy(TEST_DATA "/formats/1/wattbench.db", path(file));
  }

  /// Changes the file as another program would.
  void alter(const std::string& file, const std::string& sql) const {
    SQLite::Database(path(file).string(), SQLite::OPEN_READWRITE).exec(sql);
  }

  void import_something() const { json_of({"import", write("r.csv", "time_s,power_w\n0,50\n1,50\n2,50\n")}); }
};

TEST_F(Schema, AWriterMigratesFormatOneToTheSchemaOfANewFile) {
  const std::string schema = "SELECT type, name, sql FROM sqlite_master WHERE name != 'mine' ORDER BY name";
  import_something();
  const Json fresh = rows(schema);

  copy_format_one(database = "old.db");
  alter(database, "CREATE VIEW mine AS SELECT count(*) FROM campaigns");
  const Json samples = rows("SELECT count(*), total(value) FROM samples");
  json_of({"merge", "wattbench.db", "--db", database});
  EXPECT_EQ(number("PRAGMA user_version"), 2);
  EXPECT_EQ(rows(schema), fresh);
  EXPECT_EQ(number("SELECT count(*) FROM samples"), samples[0][0].get<double>() + 3);
  EXPECT_EQ(number("SELECT total(value) FROM samples"), samples[0][1].get<double>() + 150);
  EXPECT_EQ(number("SELECT * FROM mine"), 10);
  EXPECT_EQ(rows("PRAGMA foreign_key_check"), Json::array());
}

TEST_F(Schema, AMigratedCampaignGainsTheRowsOfItsConditions) {
  copy_format_one(database);
  import_something();
  EXPECT_EQ(rows("SELECT load, component, kind, share, rate, rate_unit FROM condition_loads "
                 "WHERE campaign = 3 AND condition = 'cpu@40%+memory@1GB/s' ORDER BY position"),
            Json::parse(R"([["cpu@40%", "cpu", "matrixprod", 0.4, null, null],
                            ["memory@1GB/s", "memory", "", null, 1e9, "B/s"]])"));
  EXPECT_EQ(number("SELECT count(*) FROM condition_loads JOIN tasks USING (campaign)"), 0);
}

TEST_F(Schema, ACampaignThatWasExtendedInFormatOneStaysExtended) {
  copy_format_one(database);
  alter(database,
        "UPDATE campaign_records SET plan = json_set(plan, '$.extended', json(iif(campaign_id = 3, 'true', "
        "'false')))");
  Database file(path(database), Database::Access::existing);
  EXPECT_FALSE(load_campaign(file, 9).is_extended);
  Campaign campaign = load_campaign(file, 3);
  campaign.plan = "{}";
  save_campaign(file, campaign);
  EXPECT_TRUE(load_campaign(file, 3).is_extended);
}

TEST_F(Schema, AMigrationThatFailsChangesNothing) {
  copy_format_one(database);
  // The migration makes a table of this name, but not as its first step.
  alter(database, "CREATE TABLE cached_analyses (in_the_way)");
  const auto before = read_text(path(database));
  expect_refusal({"import", write("r.csv", "time_s,power_w\n0,50\n1,50\n")}, {"cached_analyses"});
  EXPECT_TRUE(read_text(path(database)) == before);
}

TEST_F(Schema, ReadingOrMergingFormatOneLeavesItsBytes) {
  copy_format_one("old.db");
  const auto before = read_text(path("old.db"));
  for (Words line : {Words{"list"}, Words{"status"}, Words{"results", "3"}, Words{"map", "list"},
                     Words{"report", "3", "-o", "r.html"}, Words{"export", "--all", "-o", "copy.db"}}) {
    line.insert(line.end(), {"--db", "old.db"});
    EXPECT_EQ(run(line).status, 0) << line.front();
  }
  EXPECT_EQ(json_of({"merge", "old.db"})["campaigns"].size(), 9);
  EXPECT_TRUE(read_text(path("old.db")) == before);
  EXPECT_FALSE(std::filesystem::exists(path("old.db-wal")));
  EXPECT_EQ(json_of({"results", "3"})["profile"], json_of({"results", "3", "--db", "old.db"})["profile"]);
  database = "copy.db";
  EXPECT_EQ(number("PRAGMA user_version"), 2);
  EXPECT_EQ(number("SELECT count(*) FROM samples"), 6487);
}

TEST_F(Schema, AReaderOfAnOlderFileSeesNewTablesEmptyAndNewColumnsAtTheirDefaults) {
  copy_format_one(database);
  // This column stands for one that a later format adds.
  alter(database, "ALTER TABLE campaign_records DROP COLUMN is_copy");
  Database reader(path(database), Database::Access::read_only);
  EXPECT_EQ(reader.sql().execAndGet("SELECT count(*) FROM left_out_samples").getInt(), 0);
  EXPECT_EQ(load_campaigns(reader, CampaignStatus::done).size(),
            number("SELECT count(*) FROM campaigns WHERE status = 'done'"));
  EXPECT_THROW(reader.sql().exec("DELETE FROM samples"), SQLite::Exception);
}

TEST_F(Schema, AColumnAddedToEveryTableBreaksNoInsert) {
  StoredRig(path("rig.db"), {"rig", "boot"}).run_whole();
  copy_format_one("old.db");
  import_something();
  for (const Json& table :
       rows("SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'")) {
    alter(database, fmt::format("ALTER TABLE {0} ADD COLUMN new_in_{0}", table[0].get<std::string>()));
  }
  StoredRig(path(database), {"other", "boot"}).run_whole();
  json_of({"import", write("gap.csv", "time_s,power_w\n0,5\n1,5\n2,5\n3,5\n60,5\n"), "--phases",
           write("phases.csv", "condition,start_s,end_s\nidle,0,3\n")});
  json_of({"merge", "rig.db", "old.db"});
  EXPECT_EQ(number("SELECT count(*) FROM campaigns"), 13);
  EXPECT_EQ(run({"export", "--all", "-o", "all.db"}).status, 0);
}

TEST_F(Schema, ForeignKeysAreEnforced) {
  StoredRig rig(path(database), {"rig", "boot"});
  Campaign campaign = rig.run_whole();
  EXPECT_THROW(add_warning(rig.database, campaign.id + 1, {WarningCode::single_block}), SQLite::Exception);
  campaign.label = "renamed";
  save_campaign(rig.database, campaign);
  Phase phase = load_phases(rig.database, campaign.id).front();
  save_phase(rig.database, campaign.id, {"rig", "boot"}, phase);
  EXPECT_EQ(rows("SELECT label, count(*) FROM campaigns JOIN phase_power USING (campaign)"),
            Json::parse(R"([["renamed", 8]])"));
}

TEST_F(Schema, StaleResultsAreComputedAgainByExportAndByTheNextWriter) {
  StoredRig(path(database), {"rig", "boot"}).run_whole();
  const std::string profile = "SELECT condition, watts FROM profile WHERE campaign = 1 ORDER BY 1";
  const Json right = rows(profile);
  ASSERT_EQ(right.size(), 4);
  alter(database, "UPDATE cached_profile SET watts = 999; UPDATE cached_analyses SET analysis_version = 1");

  const Json exported = run({"export", "--table", "profile", "--format", "json", "-o", "-"}).json();
  EXPECT_EQ(row_of(exported["profile"], "a")["watts"], right[0][1]);
  EXPECT_EQ(number("SELECT min(watts) FROM profile"), 999);

  import_something();
  EXPECT_EQ(rows(profile), right);
  EXPECT_EQ(number("SELECT min(analysis_version) FROM cached_analyses"), analysis_version);
}

TEST_F(Schema, ACampaignOfAnUnknownKindIsListedAndHindersNoOther) {
  copy_format_one(database);
  alter(database, "UPDATE campaign_records SET kind = 'model' WHERE campaign_id = 9");
  const Json listed = json_of({"list"})["campaigns"];
  ASSERT_EQ(listed.size(), 9);
  EXPECT_EQ(listed[8]["kind"], "model");
  EXPECT_EQ(json_of({"results", "3"})["campaign"], 3);
  EXPECT_EQ(run({"status"}).status, 0);
  import_something();
  expect_refusal({"results", "9"}, {"model", "upgrade"});
}

TEST_F(Schema, LeftOutSamplesAreKeptApartCarriedAndPruned) {
  StoredRig rig(path("rig.db"), {"rig", "boot"}, 0s);
  Campaign campaign = rig.begin();
  rig.log({0, Frame{rig.now + 1050ms, {{"P1", 65535, "it is impossible"}, {"P2", NAN, "it is no number"}}}});
  rig.run_block(campaign);
  rig.end(campaign);
  rig.log({0, Frame{rig.now + 1h, {{"P1", 0, "it belongs to no campaign"}}}});
  EXPECT_EQ(run({"export", "--db", "rig.db", "-o", "copy.db"}).status, 0);
  json_of({"merge", "copy.db", "copy.db"});

  const std::string left_out =
      "SELECT key, value, reason FROM left_out_samples JOIN channels USING (channel_id) ORDER BY frame_id, "
      "key";
  const Json in_campaign =
      Json::parse(R"([["P1", 65535, "it is impossible"], ["P2", null, "it is no number"]])");
  EXPECT_EQ(rows(left_out), in_campaign);
  EXPECT_LT(number("SELECT max(value) FROM readings"), 200);

  database = "rig.db";
  EXPECT_EQ(rows(left_out).size(), 3);
  prune_some(rig.database, 1s);
  EXPECT_EQ(rows(left_out), in_campaign);
}

/// Counts SQLite's instructions, which unlike time do not depend on what else the machine does.
double steps_for_a_reading(const std::filesystem::path& file, int campaigns) {
  StoredRig rig(file, {"rig", "boot"});
  rig.database.transaction([&] {
    for (int begun = 0; begun < campaigns; ++begun) {
      Campaign campaign = rig.begin();
      rig.record(200ms);
      detach_recordings(rig.database, campaign.id, rig.now);
    }
    rig.record(60s);
  });
  SQLite::Statement totals(rig.database.sql(), R"(
    SELECT count(*), count(*) FILTER (WHERE round(arrived_s - end_s, 3) = 0.03), total(value), max(phase_id) FROM readings)");
  totals.executeStep();
  // Each campaign's own timing has that lag, and covers three frames of two channels.
  EXPECT_NEAR(totals.getColumn(1).getDouble(), 6.0 * campaigns, 1.0 * campaigns);
  sqlite3_stmt* statement = nullptr;
  do {
    statement = sqlite3_next_stmt(rig.database.sql().getHandle(), statement);
  } while (sqlite3_stmt_busy(statement) == 0);
  return sqlite3_stmt_status(statement, SQLITE_STMTSTATUS_VM_STEP, 0) / totals.getColumn(0).getDouble();
}

TEST_F(Schema, AReadingCostsTheSameBehindFiveHundredCampaignsAsBehindOne) {
  const double behind_one = steps_for_a_reading(path("one.db"), 1);
  EXPECT_GT(behind_one, 10);
  EXPECT_LT(steps_for_a_reading(path("many.db"), 500), 1.5 * behind_one);
}

}  // namespace
}  // namespace wattbench::test
