#include <SQLiteCpp/SQLiteCpp.h>

#include "base/text/text.hpp"
#include "engine/session/conclusion.hpp"
#include "store/campaigns/campaigns.hpp"
#include "store/campaigns/results_cache.hpp"
#include "store/readings/retention.hpp"
#include "store/transfer/views.hpp"
#include "tests/support/service_rig.hpp"
#include "tests/support/stored_rig.hpp"

namespace wattbench::test {
namespace {

using testing::StartsWith;

class Export : public Sandbox {
 protected:
  Export() {
    campaign.label = "=cmd|' /C calc'!A0, \"x\"";
    save_campaign(rig.database, campaign);
  }

  [[nodiscard]] Words csv_lines(const std::string& view) const {
    const Outcome outcome = run({"export", "--table", view, "-o", "-"});
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return split(trim(outcome.out), '\n');
  }

  StoredRig rig{path(database), {"rig", "boot"}};
  Campaign campaign = rig.run_whole();
};

TEST_F(Export, GivesEveryPublicViewAsCsvAndJson) {
  rig.log({0, Gap{rig.now - 100ms, rig.now, "unplugged"}});
  const Json all = json_of({"export", "-o", "-"});
  EXPECT_EQ(
      number("SELECT count(*) FROM sqlite_master WHERE type = 'view' AND name NOT IN "
             "('timed_samples', 'scaled_samples', 'anchored_phases', 'phase_timings', 'judged_readings', "
             "'estimated_channels', 'marked_campaigns')"),
      public_views().size());
  for (const std::string& view : public_views()) {
    SCOPED_TRACE(view);
    const Words lines = csv_lines(view);
    const Json table = all.contains(view) ? all[view] : json_of({"export", "--table", view, "-o", "-"})[view];
    EXPECT_THAT(split(lines.at(0), ','), testing::Contains("simulated").Times(1));
    EXPECT_EQ(lines.size(), table.size() + 1);
    EXPECT_EQ(table.empty(), number("SELECT count(*) FROM " + view) == 0);
    EXPECT_TRUE(table.empty() || table[0]["simulated"] == true);
  }
  Json results = json_of({"results"});
  results.erase("database");
  EXPECT_EQ(all["results"], Json::array({results}));
  EXPECT_EQ(all["profile"][0]["label"], campaign.label);
  EXPECT_EQ(all["campaigns"][0]["plan"], Json::object());

  const std::string row = csv_lines("profile").at(1);
  EXPECT_THAT(row, testing::EndsWith(R"(,"'=cmd|' /C calc'!A0, ""x""")"));
  EXPECT_EQ(std::stod(split(row, ',').at(6)), number("SELECT watts FROM profile"));
}

TEST_F(Export, GivesTheSameDerivedTablesWithoutCopyingTheReadings) {
  rig.log({0, Gap{rig.now - 100ms, rig.now, "unplugged"}});
  for (const bool is_stale : {false, true}) {
    if (is_stale) {
      mark_results_stale(rig.database, campaign.id);
      rig.database.sql().exec("UPDATE cached_profile SET watts = -1");
    }
    const Json all = json_of({"export", "-o", "-"});
    const Json derived = json_of({"export", "--table", "profile,phase_power,superposition,gaps", "-o", "-"});
    EXPECT_GT(derived["profile"].at(0)["watts"], 0);
    for (const char* view : {"profile", "phase_power", "superposition", "gaps"}) {
      EXPECT_EQ(derived[view], all[view]) << view;
    }
  }
  write_derived_tables(rig.database, {campaign.id}, path(database = "tables.db"));
  EXPECT_GT(number("SELECT count(*) FROM profile"), 0);
  EXPECT_EQ(number("SELECT count(*) FROM samples"), 0);
}

TEST_F(Export, OverwritesNothingUnaskedAndLeavesNothingWhenItFails) {
  write("old.csv", "mine");
  const auto before = entries_of(folder);
  expect_refusal({"export", "-o", "old.csv"}, {"old.csv exists", "--force"});
  expect_refusal({"export", "-o", database, "--force"}, {"being exported"});
  expect_refusal({"export", "1", "7", "-o", "new.db"}, {"no campaign 7"});
  expect_refusal({"export", "-o", "new.xlsx"}, {"--format"});
  expect_refusal({"export", "-o", "new.csv", "--table", "frames"}, {"phase_power"});
  for (const char* file : {"new.db", "new.csv"}) {
    const Outcome full =
        launch("prlimit", {"--fsize=40000", find_program("wattbench", ""), "export", "-o", file})->wait();
    EXPECT_NE(full.status, 0);
  }
  EXPECT_EQ(entries_of(folder), before);
  EXPECT_EQ(read_text(path("old.csv")), "mine");

  EXPECT_EQ(run({"export", "-o", "old.csv", "--force"}).status, 0);
  EXPECT_THAT(read_text(path("old.csv")).value(), StartsWith("host,source,channel,unit,arrived_s"));
}

TEST_F(Export, KeepsTheValueThatAPlugReportedBeforeTheCampaignBegan) {
  rig.database.sql().exec(R"(
    UPDATE timings SET on_change = 1;
    DELETE FROM samples WHERE frame_id IN (SELECT frame_id FROM frames WHERE reported_ns BETWEEN 100.95e9 AND 103.1e9);
    DELETE FROM frames WHERE reported_ns BETWEEN 100.95e9 AND 103.1e9)");
  const Json source = json_of({"results"});
  ASSERT_EQ(row_of(source["profile"], "idle")["runs"], 2);
  ASSERT_EQ(run({"export", "-o", "plug.db"}).status, 0);
  EXPECT_EQ(json_of({"results", "--db", "plug.db"})["profile"], source["profile"]);
}

TEST_F(Export, NorIsThatValuePruned) {
  rig.database.sql().exec(R"(
    UPDATE timings SET on_change = 1;
    UPDATE campaign_recordings SET from_ns = 101000000000;
    DELETE FROM samples WHERE frame_id IN (SELECT frame_id FROM frames WHERE reported_ns BETWEEN 100.95e9 AND 103.1e9);
    DELETE FROM frames WHERE reported_ns BETWEEN 100.95e9 AND 103.1e9)");
  const Json before = json_of({"results"});
  ASSERT_EQ(row_of(before["profile"], "idle")["runs"], 2);
  rig.log({0, Frame{rig.now + 1h, {{"P1", 40}}}});
  EXPECT_EQ(prune_some(rig.database, 1s).frames, 1);
  EXPECT_EQ(json_of({"results"})["profile"], before["profile"]);
}

using ExportFromService = ServiceTest;

TEST_F(ExportFromService, GivesOneDatabaseWhileRecordingGoesOn) {
  start_sending();
  start_service();
  ASSERT_TRUE(await_frames(10));
  const auto mark = [&](const std::string& label) {
    call("POST /v1/marks", {{"label", label}});
    ASSERT_TRUE(await_frames(10));
  };
  mark("ended");
  call("DELETE /v1/marks");
  mark("so far");
  mark("going on");

  const std::string wattbench = find_program("wattbench", "");
  ASSERT_EQ(launch("sh", {"-c", R"("$0" export --all -o - > piped.db)", wattbench})->wait().status, 0);
  EXPECT_EQ(json_of({"results", "1", "--db", "piped.db"})["profile"], json_of({"results", "1"})["profile"]);
  EXPECT_EQ(json_of({"export", "--table", "profile", "-o", "-"})["profile"][0]["condition"], "so far");
  EXPECT_EQ(json_of({"merge", "piped.db", "--db", "lab.db"})["campaigns"][1]["status"], "running");

  call("DELETE /v1/marks");
  ASSERT_EQ(run({"export", "-o", "last.db"}).status, 0);
  EXPECT_EQ(json_of({"merge", "last.db", "--db", "lab.db"})["campaigns"][0]["outcome"], "updated");
  EXPECT_EQ(json_of({"results", "--db", "lab.db"})["profile"], json_of({"results"})["profile"]);
}

}  // namespace
}  // namespace wattbench::test
