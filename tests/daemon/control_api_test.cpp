#include <fmt/core.h>
#include <sys/socket.h>

#include <csignal>

#include "base/net/sockets.hpp"
#include "base/text/error.hpp"
#include "base/text/text.hpp"
#include "tests/support/service_rig.hpp"

namespace wattbench::test {
namespace {

using testing::AllOf;
using testing::StartsWith;
using testing::ThrowsMessage;

class ControlApi : public ServiceTest {
 protected:
  void SetUp() override {
    start_service("[peers]\nspare = '127.0.0.1:1'");
    start_sending();
    ASSERT_TRUE(await_frames(12));
  }

  /// The whole reply to these bytes.
  [[nodiscard]] std::string exchange(const std::string& request) const {
    const FileDescriptor socket = connect_to(path("socket"));
    EXPECT_EQ(send(socket.get(), request.data(), request.size(), MSG_NOSIGNAL), std::ssize(request));
    std::string reply;
    std::array<char, 4096> buffer{};
    for (ssize_t count = 0; (count = recv(socket.get(), buffer.data(), buffer.size(), 0)) > 0;) {
      reply.append(buffer.data(), static_cast<std::size_t>(count));
    }
    return reply;
  }

  [[nodiscard]] std::string post(const std::string& body) const {
    return exchange(
        fmt::format("POST /v1/campaigns HTTP/1.1\r\nContent-Length: {}\r\n\r\n{}", body.size(), body));
  }

  [[nodiscard]] std::unique_ptr<Program> curl(Words arguments, const std::string& route) const {
    arguments.insert(arguments.end(), {"-sSN", "--unix-socket", "socket", "http://localhost" + route});
    return launch("curl", arguments);
  }

  /// The route of the lease that this client was granted.
  static std::string await_lease(Program& holder) {
    EXPECT_TRUE(holder.await_output("\"lease\":", test_timeout));
    return "/v1/leases/" + Json::parse(split(trim(holder.output()), '\n').back())["lease"].get<std::string>();
  }

  [[nodiscard]] std::unique_ptr<Program> follow_long_run() const {
    auto follower =
        start({"run", "--loads", "cpu@2%", "--no-awake", "--phase", "300ms", "--blocks", "1000", "--json"});
    EXPECT_TRUE(follower->has_said("block 2 of")) << follower->wait().err;
    return follower;
  }
};

TEST_F(ControlApi, WorksWithCurl) {
  EXPECT_EQ(curl({}, "/v1/status")->wait().json()["sources"][0]["state"], "recording");
  EXPECT_EQ(curl({"-d", short_plan(2).dump()}, "/v1/campaigns")->wait().json()["campaign"], 1);
  EXPECT_THAT(curl({}, "/v1/campaigns/1/events")->wait().out,
              AllOf(HasSubstr("\"progress\""), HasSubstr("\"status\":\"done\"")));
  const Json results = curl({}, "/v1/campaigns/latest/results")->wait().json();
  EXPECT_NEAR(results.at("profile").at(0).at("watts"), 50, 1) << results.dump(1);
  EXPECT_EQ(json_of({"results"}), results);

  ASSERT_EQ(curl({"-o", "copy.db"}, "/v1/campaigns/1/snapshot")->wait().status, 0);
  EXPECT_EQ(json_of({"results", "--db", "copy.db"})["profile"], results["profile"]);
  const std::string query =
      "SELECT phase_id, count(*), avg(value) FROM readings WHERE phase_id IS NOT NULL GROUP BY 1; SELECT * "
      "FROM profile";
  EXPECT_EQ(launch("sqlite3", {"copy.db", query})->wait().out,
            launch("sqlite3", {database, query})->wait().out);
  EXPECT_EQ(launch("sqlite3", {"copy.db", "SELECT count(*) FROM gaps"})->wait().out, "0\n");
}

TEST_F(ControlApi, BadRequestsAreNamedAndRecordingGoesOn) {
  const auto is = [](const char* status, const char* cause) {
    return AllOf(StartsWith(std::string("HTTP/1.1 ") + status), HasSubstr(cause));
  };
  EXPECT_THAT(exchange("hello\x01 there\r\n\r\n"), is("400", "malformed HTTP"));
  EXPECT_THAT(exchange("GET /v2/status HTTP/1.1\r\n\r\n"), is("404", "no route"));
  EXPECT_THAT(exchange("GET /v1/campaigns/7/results HTTP/1.1\r\n\r\n"), is("404", "no campaign 7"));
  EXPECT_THAT(exchange("PUT /v1/campaigns HTTP/1.1\r\n\r\n"), is("405", "GET or POST"));
  EXPECT_THAT(exchange("POST /v1/campaigns/latest/stop HTTP/1.1\r\n\r\n"),
              is("409", "no campaign is running"));
  EXPECT_THAT(exchange("GET /v1/status HTTP/1.1\r\nX: " + std::string(20'000, 'x') + "\r\n\r\n"),
              is("431", "8 KiB"));
  EXPECT_THAT(exchange("POST /v1/campaigns HTTP/1.1\r\nContent-Length: 99999999999\r\n\r\n"),
              is("413", "1 MiB"));
  EXPECT_THAT(exchange("POST /v1/campaigns HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n200000\r\n"),
              is("413", "1 MiB"));
  EXPECT_THAT(post(std::string(2'000'000, ' ')), is("413", "1 MiB"));
  EXPECT_THAT(post(std::string(500'000, '[')), is("400", "32 levels"));
  EXPECT_THAT(post("{\"blocks\": 3"), is("400", "not valid JSON"));
  EXPECT_THAT(post("{\"label\": \"\xff\"}"), is("400", "not valid JSON"));
  EXPECT_THAT(post("[]"), is("400", "a table"));
  EXPECT_THAT(post(R"({"blocks": -1})"), is("400", "blocks"));
  EXPECT_THAT(post(R"({"loads": "cpu", "blocks": 90000})"), is("400", "100,000"));
  EXPECT_THAT(post(R"({"loads": "cpu", "channel": "P9"})"), is("400", "P1"));
  EXPECT_THAT(post(R"({"loads": "cpu", "phase": "10ms"})"), is("400", "too short"));
  EXPECT_TRUE(await_frames(3));
  EXPECT_EQ(number("SELECT count(*) FROM campaigns"), 0);
}

TEST_F(ControlApi, NoRequestNamesAPathAHostOrACommand) {
  for (const auto& [body, cause] : std::map<std::string, std::string>{
           {R"({"loads": "disk", "disks": {"default": "/var/tmp"}})", "unknown key"},
           {R"({"loads": "net", "peers": {"x": "127.0.0.1"}})", "unknown key"},
           {R"({"sources": ["serial:/dev/null"]})", "unknown key"},
           {R"({"loads": "disk:/var/tmp"})", "no disk named"},
           {R"({"loads": "net:127.0.0.1"})", "one of: spare"},
           {R"({"loads": "cpu.all --exec 1"})", "unknown load"},
           {R"({"loads": "gpu:0 --seed=1"})", "no OpenCL device"}}) {
    EXPECT_THAT(post(body), AllOf(StartsWith("HTTP/1.1 400"), HasSubstr(cause))) << body;
  }
  expect_refusal({"run", "--loads", "disk", "--disk", "."}, {"own configuration"});
}

TEST_F(ControlApi, CampaignsQueueAndCanBeStoppedAndResumed) {
  for (const char* blocks : {"1000", "1", "1"}) {
    json_of({"run", "--detach", "--loads", "cpu@2%", "--no-awake", "--phase", "300ms", "--blocks", blocks});
  }
  ASSERT_TRUE(await_rows("phases WHERE block = 2"));
  EXPECT_THAT(run({"status"}).out,
              AllOf(HasSubstr("Running: campaign 1 (SIMULATED), block"), HasSubstr("Queued: campaign 3")));
  EXPECT_THAT(run({"run", "--source", "nvml:0", "--loads", "cpu"}).err, HasSubstr("another campaign"));
  EXPECT_EQ(json_of({"stop", "2"})["status"], "stopped");
  EXPECT_EQ(json_of({"stop"})["campaign"], 1);
  EXPECT_EQ(json_of({"resume", "2"})["blocks"], 1);
  EXPECT_EQ(rows("SELECT status FROM campaigns ORDER BY campaign"),
            Json::parse(R"([["stopped"], ["done"], ["done"]])"));
  EXPECT_EQ(json_of({"list"})["campaigns"].size(), 3);
  EXPECT_EQ(
      number("SELECT count(*) FROM phases a, phases b WHERE a.phase_id < b.phase_id AND a.end_s > b.start_s"),
      0);
}

TEST_F(ControlApi, AClientThatGoesAwayDoesNotStopItsCampaign) {
  for (const int signal : {SIGKILL, SIGHUP}) {
    const auto follower = follow_long_run();
    follower->signal(signal);
    follower->wait();
    ASSERT_TRUE(await_rows("phases", number("SELECT count(*) FROM phases") + 3));
    EXPECT_EQ(json_of({"stop"})["status"], "stopped");
  }
}

TEST_F(ControlApi, CtrlCStopsTheCampaignThatIsBeingFollowed) {
  const Outcome outcome = follow_long_run()->interrupt();
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(outcome.json()["status"], "stopped");
  EXPECT_GE(outcome.json()["blocks"], 1);
}

TEST_F(ControlApi, TheQueueSurvivesARestart) {
  call("POST /v1/campaigns", short_plan(1000));
  call("POST /v1/campaigns", short_plan(1));
  ASSERT_TRUE(await_rows("phases"));
  stop_service();
  start_service();
  ASSERT_TRUE(await_rows("campaigns WHERE campaign = 2 AND status = 'done'"));
  EXPECT_EQ(rows("SELECT status, reason FROM campaigns WHERE campaign = 1"),
            Json::parse(R"([["stopped", "the service was stopped"]])"));
  EXPECT_EQ(number("SELECT count(*) FROM gaps WHERE reason LIKE '%not running%' AND end_s > start_s"), 1);
}

TEST_F(ControlApi, AnExportOfNoCampaignsHasOnlyItsHeading) {
  const Outcome exported = run({"export", "--all", "--table", "profile", "-o", "-"});
  EXPECT_EQ(exported.status, 0) << exported.err;
  EXPECT_THAT(split(trim(exported.out), '\n'), testing::ElementsAre(HasSubstr("condition")));
}

TEST_F(ControlApi, WatchAndMarkUseTheService) {
  const auto watcher = start({"watch", "--channel", "P1"});
  EXPECT_TRUE(watcher->await_output("P1 50 W  SIMULATED", test_timeout));
  EXPECT_EQ(watcher->interrupt().status, 0);
  json_of({"mark", "lunch"});
  ASSERT_TRUE(await_frames(10));
  json_of({"mark", "--end"});
  EXPECT_NEAR(row_of(json_of({"results"})["profile"], "lunch")["watts"], 50, 1);
  expect_refusal({"record"}, {"records all the time"});
}

TEST_F(ControlApi, ALeaseHoldsTheSlotAndTakesMarksAndMetrics) {
  const auto holder = curl({"-d", R"({"label": "mine"})"}, "/v1/leases");
  const std::string lease = await_lease(*holder);
  call("POST /v1/campaigns", short_plan(1));
  for (const int block : {1, 2}) {
    for (const char* condition : {"idle", "solver"}) {
      call("POST " + lease + "/marks", {{"condition", condition}, {"block", block}});
      ASSERT_TRUE(await_frames(6));
    }
    call("POST " + lease + "/metrics",
         {{"load", "solver"}, {"metric", "speed"}, {"unit", "Mop/s"}, {"value", 100 * block}});
  }
  EXPECT_EQ(call("GET /v1/status")["queued"].size(), 1);
  EXPECT_THAT([&] { call("POST /v1/leases/other/marks"); },
              ThrowsMessage<InputError>(HasSubstr("no such lease")));
  call("DELETE " + lease);
  EXPECT_THAT(holder->wait().out, HasSubstr("\"status\":\"done\""));
  EXPECT_THROW(call("POST " + lease + "/marks"), InputError);

  EXPECT_EQ(row_of(json_of({"results", "1"})["profile"], "solver")["runs"], 2);
  EXPECT_EQ(rows("SELECT block, value FROM phase_loads JOIN phases USING (phase_id) WHERE metric = 'speed' "
                 "AND condition = 'solver'"),
            Json::parse("[[1, 100], [2, 200]]"));
  EXPECT_TRUE(await_rows("campaigns WHERE campaign = 2 AND status = 'done'"));
}

TEST_F(ControlApi, AHolderThatDiesLosesItsLease) {
  const auto holder = curl({"-X", "POST"}, "/v1/leases");
  call("POST " + await_lease(*holder) + "/marks", {{"condition", "solver"}});
  auto waiter = curl({"-X", "POST"}, "/v1/leases");
  ASSERT_TRUE(waiter->await_output("\"ahead\":1", test_timeout));
  waiter.reset();
  ASSERT_TRUE(await_status([](const Json& status) { return status["queued"].empty(); }));

  call("POST /v1/campaigns", short_plan(1));
  holder->signal(SIGKILL);
  ASSERT_TRUE(await_rows("campaigns WHERE campaign = 3 AND status = 'done'"));
  EXPECT_EQ(
      rows("SELECT c.status, p.status FROM campaigns c JOIN phases p USING (campaign) WHERE campaign = 1"),
      Json::parse(R"([["interrupted", "interrupted"]])"));
}

}  // namespace
}  // namespace wattbench::test
