// What is recorded survives whatever happens to the database meanwhile.
#include <SQLiteCpp/SQLiteCpp.h>
#include <fmt/core.h>

#include <csignal>
#include <thread>

#include "base/text/text.hpp"
#include "engine/recorder/store_writer.hpp"
#include "tests/support/service_rig.hpp"

namespace wattbench::test {
namespace {

constexpr const char* rescued_name = "wattbench.rescued.db";

class Rescue : public ServiceRig, public testing::Test {
 protected:
  /// The database and its backup each begin with an imported campaign of their own.
  Rescue() {
    json_of({"import", write("a.csv", "time_s,power_w\n0,50\n1,50\n"), "--label", "earlier"});
    json_of({"import", write("b.csv", "time_s,power_w\n0,70\n1,70\n"), "--label", "backed up", "--db",
             "backup.db"});
    backup = read_text(path("backup.db")).value();
  }

  void shell(const std::string& command) const { ASSERT_EQ(launch("sh", {"-c", command})->wait().status, 0); }

  [[nodiscard]] std::unique_ptr<Program> start_recording() {
    auto recorder = start({"record", "--source", source(), "--db", database, "--json"});
    EXPECT_TRUE(port.await_reader());
    start_sending();
    EXPECT_TRUE(await_rows("readings WHERE channel = 'MSG'", 5));
    return recorder;
  }

  /// The database must have each frame that `record` counted, with none missing between them.
  void expect_all_frames(const Outcome& recorded) const {
    ASSERT_EQ(recorded.status, 0) << recorded.err;
    EXPECT_EQ(recorded.json()["database"], path(database).string());
    EXPECT_EQ(number("SELECT count(*) FROM readings WHERE channel = 'MSG'"),
              recorded.json()["sources"][0]["frames"]);
    expect_sound();
  }

  void expect_sound() const {
    EXPECT_EQ(number("SELECT max(value) - min(value) + 1 - count(*) FROM readings WHERE channel = 'MSG'"), 0);
    EXPECT_EQ(rows("PRAGMA integrity_check")[0][0], "ok");
    EXPECT_EQ(rows("PRAGMA foreign_key_check"), Json::array());
  }

  void expect_only_the_backup() {
    database = "wattbench.db";
    EXPECT_EQ(rows("SELECT label, (SELECT count(*) FROM readings) FROM campaigns"),
              Json::parse(R"([["backed up", 2]])"));
    EXPECT_EQ(rows("PRAGMA integrity_check")[0][0], "ok");
  }

  std::string backup;
};

struct Mishap {
  const char* name;
  const char* command;
  bool keeps_history = true;
  bool leaves_backup = false;
};

class RescueOfRecord : public Rescue, public testing::WithParamInterface<Mishap> {};

TEST_P(RescueOfRecord, SavesEveryReadingToANamedFileAndSparesTheBackup) {
  const auto recorder = start_recording();
  // By now the earliest readings are no longer in the log.
  shell("sqlite3 -cmd '.timeout 10000' wattbench.db 'PRAGMA wal_checkpoint(TRUNCATE)'");
  ASSERT_TRUE(await_rows("readings", number("SELECT count(*) FROM readings") + 1));
  shell(GetParam().command);
  ASSERT_TRUE(recorder->has_said(rescued_name)) << recorder->errors();
  database = rescued_name;
  ASSERT_TRUE(await_rows("readings", number("SELECT count(*) FROM readings") + 1));
  expect_all_frames(recorder->interrupt());
  EXPECT_EQ(number("SELECT count(*) FROM campaigns WHERE label = 'earlier'"),
            GetParam().keeps_history ? 1 : 0);
  if (GetParam().leaves_backup) {
    expect_only_the_backup();
  }
}

INSTANTIATE_TEST_SUITE_P(
    Each, RescueOfRecord,
    testing::Values(Mishap{"Deleted", "rm wattbench.db"}, Mishap{"DeletedWithItsLog", "rm -f wattbench.db*"},
                    Mishap{"LogDeleted", "rm wattbench.db-wal"},
                    Mishap{"Renamed", "mv wattbench.db other.db"},
                    Mishap{"MovedOver", "mv backup.db wattbench.db", true, true},
                    Mishap{"CopiedOver", "cp backup.db wattbench.db", false, true},
                    Mishap{"Restored", "sqlite3 -cmd '.timeout 10000' wattbench.db '.restore backup.db'",
                           false, true}),
    [](const auto& test) { return test.param.name; });

TEST_F(Rescue, ARenamedFileIsCompletedAndASilentMeterDelaysNothing) {
  const auto recorder = start_recording();
  meter = {};
  ASSERT_TRUE(await_rows("gaps"));
  const double readings = number("SELECT count(*) FROM readings");
  shell("mv wattbench.db other.db");
  ASSERT_TRUE(recorder->has_said(rescued_name));
  database = "other.db";
  EXPECT_EQ(number("SELECT count(*) FROM readings"), readings);
}

TEST_F(Rescue, OrdinaryUseOfTheFileRaisesNoAlarm) {
  const auto recorder = start_recording();
  shell(
      R"(touch wattbench.db && chmod 600 wattbench.db && cp wattbench.db copy.db && ln wattbench.db link.db &&
    for n in 1 2 3 4 5 6 7 8; do
      sqlite3 -cmd '.timeout 10000' wattbench.db "CREATE VIEW mine$n AS SELECT 1" VACUUM 'PRAGMA wal_checkpoint' || exit
    done)");
  json_of({"merge", "backup.db", "--db", database});
  ASSERT_TRUE(await_rows("readings", number("SELECT count(*) FROM readings") + 1));
  expect_all_frames(recorder->interrupt());
}

TEST_F(Rescue, RecordWaitsForALockThatOutlastsIt) {
  const auto recorder = start_recording();
  {
    SQLite::Database other(path(database).string(), SQLite::OPEN_READWRITE, 10'000);
    other.exec("BEGIN IMMEDIATE");
    ASSERT_TRUE(recorder->has_said("locked"));
    recorder->signal(SIGINT);
    EXPECT_TRUE(recorder->has_said("Waiting up to")) << recorder->errors();
  }
  expect_all_frames(recorder->wait());
}

TEST_F(Rescue, ALockThatIsNeverReleasedSendsTheRecordingToANewFile) {
  std::string notices;
  StoreWriter writer(path(database), [&](const std::string& notice) { notices += notice; });
  const Instant now = BootClock::now();
  std::vector<RecordingEvent> events{{0, Anchor{now}},
                                     {0, RecordingBegan{"r", source(), now}},
                                     {0, ChannelTraits{"P1", "W"}},
                                     {0, Frame{now, {{"P1", 41}}}}};
  writer.write(events, true);
  SQLite::Database other(path(database).string(), SQLite::OPEN_READWRITE);
  other.exec("BEGIN IMMEDIATE");
  events = {{0, Frame{now + 1s, {{"P1", 42}}}}};
  writer.write(events, true);
  writer.finish(0s);
  EXPECT_EQ(writer.fault(), std::nullopt);
  EXPECT_THAT(notices, HasSubstr(rescued_name));
  database = rescued_name;
  EXPECT_EQ(rows("SELECT value FROM readings ORDER BY arrived_s"), Json::parse("[[41], [42]]"));
}

class RescuePaced : public Rescue {
 protected:
  /// Returns in the second of the campaign's three blocks.
  [[nodiscard]] std::unique_ptr<Program> start_run() {
    auto campaign = start({"run", "--source", source(), "--channel", "P1", "--lag", "0s", "--loads", "cpu@2%",
                           "--no-awake", "--phase", "500ms", "--blocks", "3", "--json"});
    EXPECT_TRUE(port.await_reader());
    start_sending();
    EXPECT_TRUE(await_rows("phases WHERE block = 2")) << campaign->errors();
    return campaign;
  }
};

TEST_F(RescuePaced, ARunGoesOnInTheNewFileWhenABackupIsCopiedOverItsOwn) {
  const auto campaign = start_run();
  shell("cp backup.db wattbench.db");
  const Outcome outcome = campaign->wait();
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.err, HasSubstr(rescued_name));
  EXPECT_EQ(outcome.json()["database"], path(rescued_name).string());
  EXPECT_TRUE(read_text(path(database)) == backup);
  expect_only_the_backup();

  database = rescued_name;
  expect_sound();
  EXPECT_EQ(number("SELECT count(*) FROM profile WHERE runs = 3 AND abs(watts - 50) < 1"), 2);
}

TEST_F(RescuePaced, ARunWaitsOutALockOfFifteenSeconds) {
  const auto campaign = start_run();
  {
    SQLite::Database other(path(database).string(), SQLite::OPEN_READWRITE, 10'000);
    other.exec("BEGIN IMMEDIATE");
    // This is the length of the fault itself.
    std::this_thread::sleep_for(15s);
  }
  const Outcome outcome = campaign->wait();
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  expect_sound();
  EXPECT_EQ(number("SELECT count(*) FROM profile WHERE runs = 3 AND abs(watts - 50) < 1"), 2);
}

TEST_F(RescuePaced, TheServiceGoesOnInTheNewFileAndSaysSo) {
  start_service();
  start_sending();
  call("POST /v1/campaigns", short_plan(3));
  ASSERT_TRUE(await_rows("phases WHERE block = 2"));
  shell("mv backup.db wattbench.db");
  ASSERT_TRUE(await_status([](const Json& status) { return !status["warnings"].empty(); }));
  const Json status = call("GET /v1/status");
  EXPECT_EQ(status["database"], path(rescued_name).string());
  EXPECT_THAT(status["warnings"].dump(), HasSubstr(rescued_name));

  database = rescued_name;
  ASSERT_TRUE(await_rows("campaigns WHERE kind = 'run' AND status = 'done'"));
  EXPECT_EQ(json_of({"results"})["blocks"], 3);
  EXPECT_EQ(json_of({"list"})["campaigns"].size(), 2);
  stop_service();
  expect_sound();
  EXPECT_TRUE(read_text(path("wattbench.db")) == backup);
  expect_only_the_backup();
}

}  // namespace
}  // namespace wattbench::test
