// A campaign's life, from its turn in the queue to its resumption, whichever process hosts it.
#include <SQLiteCpp/SQLiteCpp.h>
#include <fmt/core.h>

#include <csignal>
#include <fstream>

#include "tests/support/meters/mosquitto.hpp"
#include "tests/support/service_rig.hpp"

namespace wattbench::test {
namespace {

class CampaignLife : public ServiceTest {
 protected:
  void start_service_on(const Words& sources) {
    configure_sources(sources);
    service = launch("wattbenchd", {"--config", "service.toml"});
    ASSERT_TRUE(service->has_said("Ready")) << service->errors();
  }

  void configure_sources(const Words& sources) const {
    write("service.toml", fmt::format("database = '{}'\nsources = {}\n", database, Json(sources).dump()));
  }

  void expect_every_command_to_say_running() const {
    EXPECT_EQ(json_of({"status"})["running"]["status"], "running");
    EXPECT_EQ(json_of({"list"})["campaigns"][0]["status"], "running");
    EXPECT_EQ(json_of({"results"})["status"], "running");
    EXPECT_EQ(json_of({"report", "-o", "page.html"})["campaigns"][0]["status"], "running");
    EXPECT_EQ(rows("SELECT status FROM campaigns"), Json::parse(R"([["running"]])"));
  }

  /// The meter is silent, so the campaign never gets past listening to it.
  void start_in_background(const std::string& file) const {
    json_of({"run", "--detach", "--source", source(), "--loads", "cpu@2%", "--db", file});
  }

  Json run_short_campaign(const std::string& channel) const {
    return json_of({"run", "--channel", channel, "--lag", "0s", "--loads", "cpu@2%", "--no-awake",
                    "--no-repeat", "--phase", "500ms", "--blocks", "1"});
  }
};

TEST_F(CampaignLife, OneThatTheServiceIsPreparingIsRunningToEveryCommand) {
  start_service();
  call("POST /v1/campaigns", short_plan(1));
  ASSERT_TRUE(service->has_said("Waiting for readings"));
  expect_every_command_to_say_running();
  // A reader of the file must not take it for the campaign of a killed process.
  EXPECT_EQ(json_of({"list", "--db", database})["campaigns"][0]["status"], "running");
}

TEST_F(CampaignLife, OneThatIsPreparedInTheBackgroundIsRunningToEveryCommand) {
  start_in_background(database);
  expect_every_command_to_say_running();
  EXPECT_EQ(json_of({"stop"})["status"], "stopped");
}

TEST_F(CampaignLife, APrivateServiceFreesTheMachineAndLeavesTheRestOfTheDatabaseAlone) {
  expect_refusal({"run", "--detach", "--source", "serial:" + path("absent").string(), "--loads", "cpu@2%"},
                 {"absent"});
  EXPECT_FALSE(std::filesystem::exists(path(database)));
  start_in_background(database);
  const auto follower = start({"status", "--follow"});
  ASSERT_TRUE(follower->has_said("Waiting for readings")) << follower->errors();
  EXPECT_EQ(json_of({"stop"})["reason"], "");
  EXPECT_THAT(follower->wait().out, HasSubstr("Last: campaign 1, stopped"));
  std::ifstream log(path(database + ".log"));
  EXPECT_THAT(std::string(std::istreambuf_iterator(log), {}), HasSubstr("Campaign 1 ended as stopped"));

  // The lock and the port are free as soon as `stop` returns, and the system's queue is not taken up.
  SQLite::Database(path(database).string(), SQLite::OPEN_READWRITE, 10'000)
      .exec("UPDATE campaign_records SET status = 'queued'");
  start_in_background(database);
  EXPECT_EQ(json_of({"stop"})["campaign"], 2);
  EXPECT_EQ(rows("SELECT status FROM campaigns ORDER BY campaign"),
            Json::parse(R"([["queued"], ["stopped"]])"));
  EXPECT_EQ(number("SELECT count(*) FROM recording_gaps WHERE reason LIKE '%service%'"), 0);
}

TEST_F(CampaignLife, OneThatWaitsForTheMachineIsQueuedToEveryCommand) {
  start_in_background("other.db");
  start_service_on({"serial:" + path("absent").string()});
  call("POST /v1/campaigns", short_plan(1));
  EXPECT_TRUE(service->has_said("running outside the service"));
  const Json status = json_of({"status"});
  EXPECT_EQ(status["running"], nullptr);
  EXPECT_EQ(status["queued"].size(), 1);
  EXPECT_EQ(json_of({"list"})["campaigns"][0]["status"], "queued");
  json_of({"stop", "--db", "other.db"});
}

TEST_F(CampaignLife, WithNoMeterAKillKeepsTheFinishedRuns) {
  for (const Words& line : {Words{"npb", "is"}, Words{"sweep", "stream", "--global", "1Ki"}}) {
    database = line.front() + ".db";
    Words endless = line;
    endless.insert(endless.end(), {"--on", "serial", "--runs", "10000", "--db", database});
    const auto program = start(endless);
    ASSERT_TRUE(await_rows("phases WHERE status = 'done'", 2)) << program->errors();
    EXPECT_EQ(json_of({"list", "--db", database})["campaigns"][0]["status"], "running");
    program->signal(SIGKILL);
    program->wait();
    const Json results = json_of({"results", "--db", database});
    EXPECT_EQ(results["status"], "interrupted");
    EXPECT_EQ(results["tasks"][0]["runs"], number("SELECT count(*) FROM phases WHERE status = 'done'"));
    EXPECT_GT(results["tasks"][0]["figures"]["seconds"]["interval"][0], 0);
  }
}

TEST_F(CampaignLife, WithNoMeterStopEndsIt) {
  const auto program = start({"npb", "is", "--on", "serial", "--runs", "10000"});
  ASSERT_TRUE(await_rows("phases"));
  EXPECT_EQ(json_of({"stop"})["status"], "stopped");
  EXPECT_EQ(program->wait().status, 1);
}

TEST_F(CampaignLife, EveryKindIsRefusedWhileOneWithNoMeterRuns) {
  const auto first = start({"npb", "is", "--on", "serial", "--runs", "10000"});
  ASSERT_TRUE(await_rows("phases"));
  for (Words line : {Words{"npb", "is", "--on", "serial"}, Words{"measure", "true", "--source", source()},
                     Words{"calibrate", "--source", source()}, Words{"run", "--source", source()},
                     Words{"run", "--source", source(), "--detach"}, Words{"demo"},
                     Words{"sweep", "stream", "--global", "1Ki", "--on", "serial"}}) {
    line.insert(line.end(), {"--db", "second.db"});
    const Outcome refused = run(line);
    EXPECT_EQ(refused.status, 1) << line.front();
    EXPECT_THAT(refused.err, HasSubstr("another campaign is running")) << line.front();
  }
  first->interrupt();
  EXPECT_EQ(json_of({"npb", "is", "--on", "serial", "--runs=1", "--db", "second.db"})["campaign"], 1);
}

TEST_F(CampaignLife, EveryKindInTheServiceWaitsForTheLock) {
  const auto first = start({"npb", "is", "--on", "serial", "--runs", "10000", "--db", "other.db"});
  ASSERT_TRUE(first->has_said("block 1")) << first->errors();
  start_sending();
  start_service();
  for (const Words& line :
       {Words{"measure", "true"}, Words{"calibrate"}, Words{"run", "--loads", "cpu@2%"}}) {
    const auto waiting = start(line);
    EXPECT_TRUE(waiting->has_said("running outside the service")) << line.front() << waiting->errors();
    waiting->interrupt();
  }
  first->interrupt();
  EXPECT_EQ(number("SELECT count(*) FROM phases"), 0);
}

TEST_F(CampaignLife, ResumesWhenAPlugHasNotReportedSinceItBegan) {
  Mosquitto broker(*this);
  broker.start();
  start_sending();
  write("service.toml", fmt::format("database = '{}'\nsources = ['{}', '{}']\npatience = '3s'\n", database,
                                    source(), broker.url()));
  service = launch("wattbenchd", {"--config", "service.toml"});
  ASSERT_TRUE(broker.await_subscriber());
  broker.publish("status/switch:0", R"({"apower":41.5})");
  ASSERT_TRUE(await_rows("readings WHERE value = 41.5"));
  run_short_campaign("P1");
  const Json resumed = json_of({"resume", "--blocks", "1"});
  EXPECT_EQ(resumed["status"], "done");
  EXPECT_EQ(resumed["blocks"], 2);
  // The two parts of the campaign must not both claim a phase, or its readings would count twice.
  EXPECT_EQ(
      number("SELECT max(n) FROM (SELECT count(*) AS n FROM phase_readings WHERE channel = 'MSG' GROUP BY "
             "phase_id, value)"),
      1);
}

TEST_F(CampaignLife, AnErrorThatWillNotPassFailsItAtOnce) {
  start_service("patience = '1h'");
  start_sending();
  SQLite::Database(path(database).string(), SQLite::OPEN_READWRITE, 10'000)
      .exec(
          "CREATE TRIGGER refuse BEFORE INSERT ON phase_records BEGIN SELECT RAISE(ABORT, 'no phases'); END");
  call("POST /v1/campaigns", short_plan(1));
  ASSERT_TRUE(await_rows("campaigns WHERE status = 'failed'"));
  EXPECT_THAT(call("GET /v1/campaigns/1")["reason"], HasSubstr("no phases"));
}

TEST_F(CampaignLife, ASourcesNumberMeansOneMeterToEveryCommandAfterAReload) {
  const FakePort other_port(path("other"));
  const std::string other = "serial:" + path("other").string();
  const std::jthread other_meter = send_every(
      other_port, 50ms, [](int line) { return fmt::format("P1:{},pulse:0,sim:1", 79 + line % 3); });
  start_sending();
  start_service_on({source(), other});
  const auto reload_with = [&](const Words& sources) {
    configure_sources(sources);
    service->signal(SIGHUP);
    return await_status([&](const Json& status) {
      return status["sources"][0]["source"] == sources[0] && status["sources"][0]["frames"] > 0 &&
             status["sources"][1]["frames"] > 0;
    });
  };
  ASSERT_TRUE(reload_with({other, source()}));
  EXPECT_EQ(run_short_campaign("2:P1")["source"], source());
  EXPECT_EQ(json_of({"mark", "compiling", "--channel", "2:P1"})["source"], source());
  json_of({"mark", "--end"});

  // A campaign keeps the numbers that it ran under, also when it is resumed or copied.
  ASSERT_TRUE(reload_with({source(), other}));
  EXPECT_EQ(json_of({"resume", "1", "--blocks", "1"})["source"], source());
  ASSERT_EQ(run({"export", "1", "-o", "copy.db"}).status, 0);
  ASSERT_EQ(run({"merge", "copy.db", "--db", "merged.db"}).status, 0);
  EXPECT_EQ(json_of({"results", "1", "--channel", "2:P1"})["source"], source());
  EXPECT_EQ(json_of({"results", "--db", "merged.db", "--channel", "2:P1"})["source"], source());
}

TEST_F(CampaignLife, SourcesThatDifferOnlyInTheirNodeHaveNumbersOfTheirOwn) {
  Mosquitto broker(*this);
  broker.start();
  const Words sources{broker.url() + "?node=a", broker.url() + "?node=b"};
  start_service_on(sources);
  ASSERT_TRUE(eventually([&] {
    broker.publish("a/P1", "50");
    broker.publish("b/P1", "80");
    return number("SELECT count(DISTINCT source) FROM readings") == 2;
  }));
  EXPECT_EQ(json_of({"mark", "compiling", "--channel", "2:P1"})["source"], sources[1]);
}

TEST_F(CampaignLife, TheServiceStoresWhatLocalWorkDoes) {
  const std::vector<Words> commands{
      {"measure", R"(sleep 0.3; echo 'operations 30 frames' > "$WATTBENCH_METRICS")", "exit 3", "--runs", "2",
       "--at-least", "300ms"},
      {"run", "--loads", "cpu@2%", "--no-awake", "--no-repeat", "--phase", "1s", "--blocks", "1"}};
  // Each query leaves out measured values, and the phases that a busy machine made the runner try again.
  const std::string kept = "(status = 'done' OR condition = 'exit 3')";
  const Words queries{
      R"(SELECT campaign_id, kind, status, reason, simulated, source, channel_keys, finished_blocks, alpha,
           json_remove(plan, '$.sources', '$.disks') FROM campaign_records)",
      "SELECT campaign, block, condition, status FROM phases WHERE " + kept + " ORDER BY phase_id",
      R"(SELECT phases.campaign, block, condition, metric, unit, iif(metric = 'other_cpu', 0, value)
         FROM phase_surroundings JOIN phases USING (phase_id) WHERE )" +
          kept + " ORDER BY 1, 2, 3, 4",
      R"(SELECT campaign_id, block, load, metric, unit
         FROM phase_metrics JOIN phase_records USING (phase_id) WHERE )" +
          kept + " ORDER BY 1, 2, 3, 4",
      // Every frame has the counter that the meter printed, and they arrived in that order.
      R"(SELECT DISTINCT counter = value,
           arrived_ns >= coalesce(lag(arrived_ns) OVER (PARTITION BY recording_id ORDER BY counter), 1)
         FROM frames JOIN samples USING (frame_id) JOIN channels USING (channel_id, recording_id)
         WHERE key = 'MSG')"};
  const auto stored_by = [&](const Words& venue) {
    for (Words line : commands) {
      line.insert(line.end(), {"--seed", "7", "--channel", "P1", "--lag", "0s"});
      line.insert(line.end(), venue.begin(), venue.end());
      const Outcome outcome = run(line);
      EXPECT_EQ(outcome.status, line.front() == "measure" ? 1 : 0) << outcome.err;
    }
    Json stored;
    for (const std::string& query : queries) {
      stored.push_back(rows(query));
    }
    return stored;
  };
  write("sys/class/thermal/thermal_zone0/temp", "41000\n");
  environment.push_back("WATTBENCH_SYSFS=" + path("sys").string());
  start_sending();
  const Json expected = stored_by({"--source", source()});
  EXPECT_EQ(expected[0].size(), 2);
  EXPECT_EQ(expected[1].size(), 8);
  EXPECT_THAT(expected[2].dump(),
              testing::AllOf(HasSubstr("mains"), HasSubstr("other_cpu"), HasSubstr("41")));
  EXPECT_THAT(expected[3].dump(), HasSubstr("frames"));
  EXPECT_EQ(expected[4], Json::parse("[[1, 1]]"));

  database = "service.db";
  start_service();
  EXPECT_EQ(stored_by({}), expected);
}

}  // namespace
}  // namespace wattbench::test
