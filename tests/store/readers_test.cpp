// Commands that read work wherever a database lies, and never change it.
#include <SQLiteCpp/SQLiteCpp.h>
#include <fmt/core.h>

#include <csignal>
#include <map>

#include "base/text/text.hpp"
#include "store/campaigns/campaigns.hpp"
#include "tests/support/service_rig.hpp"
#include "tests/support/stored_rig.hpp"

namespace wattbench::test {
namespace {

namespace fs = std::filesystem;

class Readers : public ServiceRig, public testing::Test {
 protected:
  Readers() {
    database = "shelf/lab.db";
    fs::create_directory(path("shelf"));
  }
  void TearDown() override { fs::permissions(path("shelf"), fs::perms::owner_all); }

  void copy_released_database() const { fs::copy(TEST_DATA "/formats/1/wattbench.db", path(database)); }

  [[nodiscard]] std::map<std::string, std::size_t> shelf_contents() const {
    std::map<std::string, std::size_t> hashes;
    for (const fs::path& file : entries_of(path("shelf"))) {
      // The log's index holds no data, and SQLite rebuilds it at will.
      hashes[file.filename()] =
          file.string().ends_with("-shm") ? 0 : std::hash<std::string>{}(read_text(file).value());
    }
    return hashes;
  }

  /// Runs each command that reads through `run_line`.
  void expect_every_reader_works(const std::function<Outcome(const Words&)>& run_line) const {
    for (Words line : std::vector<Words>{{"list"},
                                         {"status"},
                                         {"results", "3"},
                                         {"predict", "cpu@30%+disk@80MB/s"},
                                         {"report", "3", "-o", "page.html"},
                                         {"export", "--all", "-o", "copy.db"},
                                         {"export", "3", "--table", "profile", "-o", "-"},
                                         {"map", "list"},
                                         {"map", "evaluate"},
                                         {"map", "export", "-o", "rows.csv"}}) {
      line.insert(line.end(), {"--db", database});
      const Outcome outcome = run_line(line);
      EXPECT_EQ(outcome.status, 0) << join(line, " ") << '\n' << outcome.err;
    }
    const Outcome merged = run_line({"merge", database, "--db", "merged.db", "--json"});
    ASSERT_EQ(merged.status, 0) << merged.err;
    EXPECT_EQ(merged.json()["campaigns"].size(), 9);
  }

  void expect_every_reader_works_without_privilege() const {
    const auto before = shelf_contents();
    expect_every_reader_works([this](const Words& line) { return run_without_privilege(line); });
    EXPECT_EQ(shelf_contents(), before);
  }

  /// Changes a label, and leaves the change in the log as a killed writer does.
  void leave_a_change_in_the_log() const {
    const auto writer = launch("sqlite3", {database, "UPDATE campaign_records SET label = 'only in the log'",
                                           ".shell kill -KILL $PPID"});
    writer->wait();
    ASSERT_GT(fs::file_size(path(database + "-wal")), 0);
  }

  /// A command line that runs wattbench in namespaces of its own, after a shell command.
  [[nodiscard]] Outcome run_unshared(Words namespaces, const std::string& setup, const Words& line) const {
    namespaces.insert(namespaces.end(), {"--map-root-user", "sh", "-c", setup + " && exec \"$@\"", "sh",
                                         find_program("wattbench", "")});
    namespaces.insert(namespaces.end(), line.begin(), line.end());
    return launch("unshare", namespaces)->wait();
  }
};

TEST_F(Readers, WorkInAReadOnlyFolder) {
  copy_released_database();
  fs::permissions(path("shelf"), fs::perms::owner_read | fs::perms::owner_exec);
  expect_every_reader_works_without_privilege();
}

TEST_F(Readers, SeeWhatIsOnlyInTheLogAndLeaveItThere) {
  copy_released_database();
  leave_a_change_in_the_log();
  const auto expect_change_seen = [&] {
    expect_every_reader_works_without_privilege();
    EXPECT_THAT(run_without_privilege({"list", "--db", database}).out, HasSubstr("only in the log"));
    EXPECT_THAT(run({"list", "--db", "merged.db"}).out, HasSubstr("only in the log"));
    for (const char* output : {"page.html", "copy.db", "rows.csv", "merged.db"}) {
      fs::remove(path(output));
    }
  };
  expect_change_seen();
  fs::permissions(path("shelf"), fs::perms::owner_read | fs::perms::owner_exec);
  expect_change_seen();

  // A backup may have the log without its index.
  fs::permissions(path("shelf"), fs::perms::owner_all);
  fs::remove(path(database + "-shm"));
  fs::permissions(path("shelf"), fs::perms::owner_read | fs::perms::owner_exec);
  expect_change_seen();
}

TEST_F(Readers, WorkOnAFullDisk) {
  const std::string fill = "mount -t tmpfs -o size=1m none shelf && cp '" TEST_DATA
                           "/formats/1/wattbench.db' shelf/lab.db && ! cat /dev/zero > shelf/filler";
  if (run_unshared({"--mount"}, fill, {"--version"}).status != 0) {
    GTEST_SKIP() << "this user cannot mount a small file system";
  }
  expect_every_reader_works([&](const Words& line) { return run_unshared({"--mount"}, fill, line); });
}

TEST_F(Readers, LeaveNothingThatBlocksAWriterOnceTheFileIsWritableAgain) {
  copy_released_database();
  const Words import{"import", write("r.csv", "time_s,power_w\n0,50\n1,50\n"), "--db", database};
  fs::permissions(path(database), fs::perms::owner_read);
  EXPECT_EQ(run_without_privilege({"results", "3", "--db", database}).status, 0);
  EXPECT_THAT(run_without_privilege(import).err, HasSubstr("Permission denied"));
  EXPECT_EQ(shelf_contents().size(), 1);

  // Other programs do leave read-only side files.
  EXPECT_EQ(number("SELECT count(*) FROM campaigns"), 9);
  ASSERT_EQ(shelf_contents().size(), 3);
  fs::permissions(path(database), fs::perms::owner_write, fs::perm_options::add);
  const Outcome outcome = run_without_privilege(import);
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(number("SELECT count(*) FROM campaigns"), 10);
}

TEST_F(Readers, ShowAKilledCampaignAsAWriterWillStoreItAndChangeNothing) {
  {
    // Its process ran on an earlier boot, and some of its frames came late.
    StoredRig rig(path(database), {this_clock().host, "an earlier boot"});
    Campaign campaign = rig.begin();
    rig.run_block(campaign);
    rig.run_block(campaign);
  }
  const auto before = shelf_contents();
  const Json results = json_of({"results", "--db", database});
  EXPECT_EQ(results["status"], "interrupted");
  EXPECT_EQ(json_of({"status", "--db", database})["running"], nullptr);
  EXPECT_EQ(json_of({"export", "--db", database, "-o", "copy.db"})["campaigns"][0]["status"], "interrupted");
  EXPECT_EQ(run({"report", "--db", database, "-o", "page.html"}).status, 0);
  EXPECT_EQ(shelf_contents(), before);

  json_of({"import", write("r.csv", "time_s,power_w\n0,50\n1,50\n"), "--db", database});
  EXPECT_EQ(number("SELECT count(*) FROM campaigns WHERE status = 'interrupted'"), 1);
  EXPECT_GT(number("SELECT sum(delay_ns) FROM frames"), 0);
  EXPECT_EQ(json_of({"results", "1", "--db", database}), results);
  const std::string profile = "SELECT * FROM profile WHERE campaign = 1 ORDER BY condition";
  const Json stored = rows(profile);
  database = "copy.db";
  EXPECT_EQ(rows(profile), stored);
}

using ReadersPaced = Readers;

TEST_F(ReadersPaced, InAnotherPidNamespaceLeaveALiveCampaignAlone) {
  const Words hidden{"--pid", "--fork", "--mount-proc"};
  if (run_unshared(hidden, "true", {"--version"}).status != 0) {
    GTEST_SKIP() << "this user cannot make a PID namespace";
  }
  start_service();
  start_sending();
  call("POST /v1/campaigns", short_plan(4));
  ASSERT_TRUE(await_rows("phases WHERE block = 1"));
  // The campaign must not end before the commands have looked at it.
  service->signal(SIGSTOP);
  const Outcome listed = run_unshared(hidden, "true", {"list", "--db", database, "--json"});
  service->signal(SIGCONT);
  EXPECT_EQ(listed.json()["campaigns"][0]["status"], "running");
  // Nor does a writer there take the campaign for dead.
  const Outcome imported = run_unshared(
      hidden, "true", {"import", write("r.csv", "time_s,power_w\n0,50\n1,50\n"), "--db", database});
  EXPECT_EQ(imported.status, 0) << imported.err;

  ASSERT_TRUE(await_rows("campaigns WHERE kind = 'run' AND status = 'done'"));
  EXPECT_EQ(row_of(json_of({"results", "1"})["profile"], "cpu@2%")["runs"], 4);
  EXPECT_EQ(number("SELECT count(*) FROM gaps WHERE reason LIKE '%killed%'"), 0);
  stop_service();
}

}  // namespace
}  // namespace wattbench::test
