#include <fmt/core.h>

#include <algorithm>
#include <csignal>
#include <utility>

#include "base/text/quantity.hpp"
#include "base/text/text.hpp"
#include "machine/cores.hpp"
#include "tests/support/service_rig.hpp"

namespace wattbench::test {
namespace {

/// The arguments of a campaign with short phases and no trial that waits.
Words quick_run(const std::string& phase, const Words& more) {
  Words line{"run", "--phase", phase, "--ready-timeout", "1ms", "--no-awake", "--no-repeat"};
  line.insert(line.end(), more.begin(), more.end());
  return line;
}

/// A command that ignores SIGTERM, and whose grandchild leaves its session. Both append their ids to `pids`.
constexpr const char* stubborn_command =
    "app=trap '' TERM; setsid sh -c 'sleep 600 & echo $! >> pids'; echo $$ >> pids; exec sleep 600";

std::size_t survivors_in(const std::filesystem::path& file) {
  return static_cast<std::size_t>(
      std::ranges::count_if(split(read_text(file).value_or(""), '\n'), [](const std::string& line) {
        return !line.empty() && is_running(static_cast<int>(parse_integer(line, 2, INT32_MAX)));
      }));
}

/// A meter that reads 50 W, and no service.
class CommandCampaign : public ServiceTest {
 protected:
  CommandCampaign() { start_sending(); }

  [[nodiscard]] Words standalone(const std::string& phase, Words more) const {
    more.insert(more.end(), {"--source", source(), "--channel", "P1", "--lag", "0s"});
    return quick_run(phase, more);
  }
};

TEST_F(CommandCampaign, BadCommandsAreRefusedBeforeAnythingRuns) {
  const auto refuses = [&](const Words& more, const Words& texts) {
    expect_refusal(standalone("1s", more), texts);
  };
  for (const std::string name : {"cpu", "Disk", "idle", "awake"}) {
    refuses({"--command", name + "=touch ran"}, {"uses the name", name});
  }
  for (const std::string name : {"", "a+b", "a.b", "a@1", "2a", "my app"}) {
    refuses({"--command", name + "=touch ran"}, {"cannot name a command"});
  }
  refuses({"--command", "touch ran"}, {"give the command a name"});
  refuses({"--command", "app= "}, {"app is empty"});
  refuses({"--command", "app=touch ran\xff"}, {"not UTF-8"});
  refuses({"--command", "app=touch ran", "--command", "APP=true"}, {"named twice"});
  refuses({"--command", "app=touch ran", "--loads", "cpu"}, {"app is not among the loads"});
  refuses({"--command", "app=touch ran", "--loads", "app,ap"}, {"unknown load", "the commands are app"});
  refuses({"--command", "app=touch ran", "--loads", "app@5MB/s"}, {"share of the time"});
  refuses({"standard", "--command", "app=touch ran"}, {"standard-1", "app@25%"});
  refuses({"--command", "app=touch ran", "--detach"}, {"--detach", "no service runs commands"});
  refuses({"--command", "app=touch ran", "--hosts", "localhost"}, {"--hosts", "no service runs commands"});
  EXPECT_FALSE(exists(path("ran")));
}

TEST_F(CommandCampaign, AFailingCommandFailsItsPhaseWithItsLastOutput) {
  // It works in its trial, which comes before the campaign is stored.
  const auto program =
      start(standalone("300ms", {"--command", "app=[ -e broken ] && echo no licence && exit 7; sleep 0.1",
                                 "--blocks", "1000"}));
  ASSERT_TRUE(await_rows("phases"));
  write("broken", "");
  const Outcome outcome = program->wait();
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("app failed 3 times"));
  EXPECT_EQ(number("SELECT count(*) FROM phases WHERE status = 'failed' AND reason = "
                   "'the command app: it ended (exit status 7): no licence'"),
            3);
}

TEST_F(CommandCampaign, NeitherCtrlCNorSigkillLeavesACommandRunningOrFrozen) {
  for (const int signal : {SIGINT, SIGKILL}) {
    const auto program = start(standalone("400ms", {"--command", stubborn_command, "--loads", "app@20%"}));
    ASSERT_TRUE(program->has_said("Expected duration"));
    ASSERT_TRUE(eventually([&] { return survivors_in(path("pids")) == 2; }));
    program->signal(signal);
    program->wait();
    EXPECT_TRUE(signal == SIGINT ? survivors_in(path("pids")) == 0
                                 : eventually([&] { return survivors_in(path("pids")) == 0; }));
  }
}

TEST_F(CommandCampaign, AKeeperThatIsKilledLeavesNoCommandRunning) {
  for (const char* name : {"load-supervisor", "wattbench-keep"}) {
    const auto program = start(standalone("2s", {"--command", stubborn_command}));
    std::vector<int> keepers;
    ASSERT_TRUE(eventually([&] {
      const std::vector<int> before = std::exchange(keepers, descendants(program->pid(), name));
      return keepers.size() == 1 && keepers == before && survivors_in(path("pids")) == 2;
    }));
    std::filesystem::rename(path("pids"), path("orphans"));
    kill(keepers.front(), SIGKILL);
    EXPECT_TRUE(eventually([&] { return survivors_in(path("orphans")) == 0; })) << name;
    program->interrupt();
  }
}

TEST_F(CommandCampaign, OnlyTheUsersOwnCampaignIsResumed) {
  const std::string text = "echo '<b>' >> runs; sleep 0.1";
  write("plans/plan.toml", fmt::format("[commands]\napp = \"{}\"", text));
  json_of(standalone("300ms", {"plans/plan.toml", "--blocks", "1"}));
  EXPECT_EQ(rows("SELECT json_extract(plan, '$.commands.app') FROM campaigns")[0][0], text);
  ASSERT_TRUE(remove(path("plans/runs")));

  ASSERT_EQ(run({"merge", database, "--db", "merged.db"}).status, 0);
  expect_refusal({"resume", "--db", "merged.db", "--blocks", "1"}, {"is a copy", text});
  expect_refusal({"resume", "--blocks", "1", "--detach"}, {"no service runs commands"});
  std::filesystem::rename(path("state"), path("another users state"));
  expect_refusal({"resume", "--blocks", "1"}, {"not one that you began", text});
  std::filesystem::remove_all(path("state"));
  std::filesystem::rename(path("another users state"), path("state"));
  EXPECT_FALSE(exists(path("plans/runs")));

  const Outcome resumed = run({"resume", "--blocks", "1", "--json"});
  ASSERT_EQ(resumed.status, 0) << resumed.err;
  EXPECT_THAT(resumed.err, HasSubstr(text));
  EXPECT_EQ(resumed.json()["blocks"], 2);
  EXPECT_EQ(resumed.json()["commands"], (Json{{"app", text}}));
  EXPECT_TRUE(exists(path("plans/runs")));

  ASSERT_EQ(run({"report", "--db", "merged.db", "-o", "report.html"}).status, 0);
  EXPECT_THAT(read_text(path("report.html")).value(), HasSubstr("echo &#39;&#60;b&#62;&#39;"));
}

using CommandCampaignPaced = Sandbox;

TEST_F(CommandCampaignPaced, RecoversACommandsWattsAndShowsTheWorkThatCommandsCostEachOther) {
  const auto meter =
      start_meter(fmt::format("period = '100ms'\nwatch = {}\ncpu_w = {}", getpid(), 100 * usable_cores()));
  // The two commands take turns at one lock, so each gets half of it when they run together.
  const Json results = json_of(quick_run(
      "1s", {"--source", source(), "--channel", "P1", "--lag", "30ms", "--blocks", "2", "--command",
             "a=flock lock sleep 0.1; sleep 0.01", "--command", "b=flock lock sleep 0.1; sleep 0.01",
             "--command", "spin=while :; do :; done", "--loads", "a,b,spin@30%", "--combinations", "a+b"}));
  SCOPED_TRACE(results.dump(1));
  const Json spin = row_of(results["profile"], "spin@30%");
  EXPECT_EQ(spin["rate_unit"], "cores");
  EXPECT_NEAR(spin["rise_w"], 100 * spin["rate"].get<double>(), 10);
  const Json lost = row_of(results["superposition"], "a+b")["lost_work"];
  ASSERT_EQ(lost.size(), 2);
  EXPECT_NEAR(lost[0]["share"], 0.4, 0.2);
  EXPECT_EQ(json_of({"results"}), results);
  EXPECT_NEAR(json_of({"predict", "a+spin@30%"})["watts"],
              row_of(results["profile"], "a")["watts"].get<double>() + spin["rise_w"].get<double>(), 10);
}

using CommandsByLease = ServiceTest;

TEST_F(CommandsByLease, StoreWhatAStandaloneCampaignStoresAndStopWhenDecided) {
  start_sending();
  start_service();
  const Json results =
      json_of(quick_run("400ms", {"--command", "app=sleep 0.1", "--loads", "app,cpu@2%", "--margin", "20W"}));
  SCOPED_TRACE(results.dump(1));
  EXPECT_EQ(results["kind"], "run");
  EXPECT_EQ(results["blocks"], 3);
  // The meter sees neither load, so more blocks could decide nothing.
  EXPECT_EQ(row_of(results["superposition"], "app+cpu@2%")["trivial"], true);
  EXPECT_EQ(row_of(results["profile"], "app")["rate_unit"], "runs/s");
  EXPECT_LT(number("SELECT alpha FROM campaign_records"), 0.01);
  EXPECT_EQ(rows("SELECT json_extract(plan, '$.commands.app'), json_extract(plan, '$.seed') IS NOT NULL, "
                 "machine LIKE '%stress-ng%' FROM campaigns"),
            Json::parse(R"([["sleep 0.1", 1, 1]])"));
  EXPECT_EQ(rows("SELECT load, rate FROM campaign_loads ORDER BY load"),
            Json::parse(R"([["app", 100], ["cpu@2%", 2]])"));
  EXPECT_EQ(rows(R"(
    SELECT kind, count(*), min(s.start_s <= p.start_s), min(s.end_s >= p.end_s)
    FROM phases p JOIN condition_loads USING (campaign, condition) JOIN load_spans s USING (phase_id, load)
    WHERE status = 'done' GROUP BY kind ORDER BY kind)"),
            Json::parse(R"([["command", 6, 1, 1], ["matrixprod", 6, 1, 1]])"));
  EXPECT_EQ(number("SELECT count(*) FROM load_spans command JOIN load_spans tool USING (phase_id) "
                   "WHERE command.load = 'app' AND tool.load != 'app' AND command.start_s < tool.start_s"),
            0);
}

TEST_F(CommandsByLease, AreResumedOnlyByTheUserWhoBeganThem) {
  start_sending();
  start_service();
  const auto program = start(quick_run("400ms", {"--command", "app=touch ran; sleep 0.1", "--blocks", "3"}));
  ASSERT_TRUE(await_rows("phases WHERE block = 2"));
  program->interrupt();
  const Json design = rows("SELECT * FROM campaign_loads");
  std::filesystem::remove(path("ran"));

  EXPECT_THAT([&] { call("POST /v1/campaigns/latest/resume"); },
              testing::ThrowsMessage<InputError>(HasSubstr("never runs a command")));
  expect_refusal({"resume", "--detach"}, {"no service runs commands"});
  std::filesystem::rename(path("state"), path("another users state"));
  expect_refusal({"resume"}, {"not one that you began"});
  std::filesystem::remove_all(path("state"));
  std::filesystem::rename(path("another users state"), path("state"));
  EXPECT_FALSE(exists(path("ran")));

  const Json resumed = json_of({"resume"});
  EXPECT_EQ(resumed["campaign"], 1);
  EXPECT_EQ(resumed["status"], "done");
  EXPECT_EQ(row_of(resumed["profile"], "app")["runs"], 3);
  EXPECT_TRUE(exists(path("ran")));
  EXPECT_EQ(json_of({"resume", "--blocks", "1"})["blocks"], 4);
  EXPECT_EQ(number("SELECT count(*) FROM phases WHERE status = 'done'"), 8);
  EXPECT_EQ(rows("SELECT * FROM campaign_loads"), design);
}

TEST_F(CommandsByLease, GoOnWhileTheServiceFindsAVerdictOpen) {
  // Each command draws 30 W while its file exists. Together they draw 15 W more or less than that, by turns.
  meter = send_every(port, 50ms, [this, extra_w = 15, were_both = false](int number) mutable {
    const int running = (exists(path("a")) ? 1 : 0) + (exists(path("b")) ? 1 : 0);
    const bool had_both = std::exchange(were_both, running == 2);
    extra_w *= were_both && !had_both ? -1 : 1;
    return fmt::format("MSG:{},P1:{},pulse:0,sim:1", number,
                       49 + number % 3 + 30 * running + (were_both ? extra_w : 0));
  });
  start_service();
  write("plan.toml", R"(most_blocks = 6
    [commands]
    a = "trap 'rm a; exit' TERM; touch a; sleep 600 & wait"
    b = "trap 'rm b; exit' TERM; touch b; sleep 600 & wait")");
  const Json results = json_of(quick_run("300ms", {"plan.toml"}));
  SCOPED_TRACE(results.dump(1));
  EXPECT_NEAR(row_of(results["profile"], "a")["rise_w"], 30, 6);
  EXPECT_EQ(row_of(results["superposition"], "a+b")["verdict"], "inconclusive");
  EXPECT_EQ(results["blocks"], 6);
}

TEST_F(CommandsByLease, TheServiceRunsNoneAndItsDeathEndsThem) {
  start_sending();
  start_service();
  const Json plan{{"commands", {{"app", "touch ran"}}}, {"loads", "app"}};
  for (const char* route : {"POST /v1/campaigns", "POST /v1/campaigns/latest/resume", "POST /v1/leases"}) {
    EXPECT_THAT([&] { call(route, plan); },
                testing::ThrowsMessage<InputError>(HasSubstr("never runs a command")));
  }
  expect_refusal({"run", "--command", "app=touch ran", "--detach"}, {"no service runs commands"});

  const auto program = start(quick_run("1h", {"--command", stubborn_command, "--blocks", "1"}));
  ASSERT_TRUE(eventually([&] { return survivors_in(path("pids")) == 2; }));
  EXPECT_THAT(descendants(service->pid(), "sleep"), testing::IsEmpty());
  const auto waiter = start({"run", "--command", "app=touch ran"});
  ASSERT_TRUE(waiter->has_said("It waits behind"));

  // A restarted service takes up the runs in its queue, but not this one.
  service->signal(SIGKILL);
  service->wait();
  EXPECT_EQ(program->wait().status, 1);
  EXPECT_EQ(survivors_in(path("pids")), 0);
  start_service();
  EXPECT_TRUE(await_rows("campaigns WHERE status = 'interrupted'", 2));
  EXPECT_FALSE(exists(path("ran")));
}

}  // namespace
}  // namespace wattbench::test
