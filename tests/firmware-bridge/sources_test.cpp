#include <fmt/core.h>

#include "base/text/text.hpp"
#include "tests/support/meters/fake_port.hpp"
#include "tests/support/meters/mosquitto.hpp"
#include "tests/support/warnings.hpp"

namespace wattbench::test {
namespace {

class Serial : public Sandbox {
 protected:
  FakePort port{path("meter")};
};

std::string numbered_line(int number) { return fmt::format("MSG:{0},V1:230.10,P1:{0},pulse:0", number); }

TEST_F(Serial, StoresReadingsCountsTheRestAndSendsNothing) {
  const auto recorder = start({"record", "--source", source(), "--json"});
  ASSERT_TRUE(port.await_reader());
  port.send(
      "1:9,pulse:0\r\ndatalog = 9.80\r\nMSG:1,V1:230.10,P1:52,pulse:0\r\nMSG:2,V1:230.10,P1:5\xff"
      "3,pulse:0\r\n");
  port.send("{\"MSG\":3,\"V1\":230.1,\"P1\":54}\r\n");
  ASSERT_TRUE(await_rows("readings WHERE channel = 'P1'", 2));
  EXPECT_EQ(port.received(), "");
  const Outcome outcome = recorder->interrupt();
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.json()["sources"][0]["rejected"], 3);
  EXPECT_EQ(rows("SELECT value, unit, simulated FROM readings WHERE channel = 'P1' ORDER BY value"),
            Json::parse(R"([[52, "W", 0], [54, "W", 0]])"));
}

TEST_F(Serial, ReadingsAreIntervalsInUnixTime) {
  const auto recorder = start({"record", "--source", source(), "--window", "80ms", "--lag", "30ms"});
  const auto meter = send_every(port, 100ms, numbered_line);
  ASSERT_TRUE(await_rows("readings WHERE channel = 'P1'", 3));
  EXPECT_NEAR(
      number("SELECT max(abs(end_s - start_s - 0.08)) + max(abs(arrived_s - end_s - 0.03)) FROM readings"), 0,
      1e-5);
  EXPECT_NEAR(number("SELECT max(arrived_s) FROM readings"),
              to_seconds(std::chrono::system_clock::now().time_since_epoch()), 30);
}

TEST_F(Serial, ChannelsPastTheLimitAreRefusedAndRecordingGoesOn) {
  const auto recorder = start({"record", "--source", source()});
  ASSERT_TRUE(port.await_reader());
  std::string line = "MSG:1";
  for (int channel = 1; channel <= 300; ++channel) {
    line += fmt::format(",P{}:1", channel);
  }
  port.send(line + "\r\nMSG:2,P1:7\r\n");
  ASSERT_TRUE(await_rows("readings WHERE value = 7"));
  EXPECT_EQ(number("SELECT count(DISTINCT channel) FROM readings"), 256);
  EXPECT_TRUE(recorder->has_said("limit of 256"));
}

TEST_F(Serial, ASecondReaderIsRefused) {
  const auto first = start({"watch", "--source", source()});
  ASSERT_TRUE(port.await_reader());
  expect_refusal({"watch", "--source", source()}, {"in use"});
}

TEST_F(Serial, WatchShowsLiveWattsAndStoresNothing) {
  const auto watcher = start({"watch", "--source", source(), "--channel", "P1+P2"});
  const auto meter =
      send_every(port, 50ms, [](int number) { return fmt::format("MSG:{},P1:40,P2:2", number); });
  EXPECT_TRUE(watcher->await_output("P1+P2 42 W", test_timeout));
  EXPECT_EQ(watcher->interrupt().status, 0);
  EXPECT_FALSE(std::filesystem::exists(path(database)));
  expect_refusal({"watch", "--source", source(), "--channel", "p1"}, {"MSG, P1, P2"});
}

TEST_F(Serial, MarksLabelStretchesOfARecording) {
  std::atomic<int> watts = 40;
  const auto recorder = start({"record", "--source", source()});
  const auto meter =
      send_every(port, 50ms, [&](int number) { return fmt::format("MSG:{},P1:{}", number, watts.load()); });
  ASSERT_TRUE(await_rows("readings", 20));
  for (const auto& [label, level] : {std::pair{"idle", 40}, {"compiling", 90}}) {
    json_of({"mark", label});
    watts = level;
    ASSERT_TRUE(await_readings_after_mark("P1", 20));
  }
  json_of({"mark", "--end"});
  EXPECT_NEAR(row_of(json_of({"results"})["profile"], "compiling")["rise_w"], 50, 5);
  json_of({"mark", "left open"});
  EXPECT_EQ(recorder->interrupt().status, 0);
  EXPECT_EQ(number("SELECT count(*) FROM campaigns WHERE kind = 'record' AND status = 'done'"), 2);
  expect_refusal({"mark", "late"}, {"nothing is being recorded"});
}

class Mqtt : public Sandbox {
 protected:
  Mosquitto broker{*this};
};

TEST_F(Mqtt, RetainedMessagesAreNotReadings) {
  broker.start();
  broker.publish("P1", "999", true);
  const auto recorder = start({"record", "--source", broker.url()});
  ASSERT_TRUE(broker.await_subscriber());
  broker.publish("P1", "5");
  ASSERT_TRUE(await_rows("readings"));
  EXPECT_EQ(rows("SELECT value FROM readings"), Json::parse("[[5]]"));
}

TEST_F(Mqtt, SeveralSourcesRecordAtOnceAndTopicsBecomeFrames) {
  broker.start();
  const auto over_mqtt = start_meter("period = '200ms'", {"--to", broker.url()});
  const auto over_serial = start_meter("period = '200ms'");
  const auto recorder = start({"record", "--source", broker.url(), "--source", source()});
  ASSERT_TRUE(
      await_rows("(SELECT 1 FROM readings WHERE channel = 'P1' GROUP BY source HAVING count(*) > 5)", 2));
  // A burst that the subscription cut into has no counter.
  EXPECT_EQ(rows("SELECT DISTINCT count(*), min(simulated) FROM readings GROUP BY source, arrived_s HAVING "
                 "max(channel = 'MSG')"),
            Json::parse("[[15, 1]]"));
}

TEST_F(Mqtt, APasswordComesFromAFileAndIsNeverStored) {
  broker.require_login("lab", "s3cret-word");
  broker.start();
  expect_refusal({"record", "--source", broker.url("lab:s3cret-word")}, {"password_file"});
  expect_refusal({"record", "--source", broker.url("lab") + "?password_file=absent"},
                 {path("absent").string()});
  EXPECT_TRUE(start({"watch", "--source", broker.url()})->has_said("refused the login"));

  const std::string url =
      broker.url("lab") + "?password_file=" + write("password", "s3cret-word\r\n").string();
  const auto meter = start_meter("period = '100ms'", {"--to", url});
  const auto recorder = start({"record", "--source", url});
  ASSERT_TRUE(await_rows("readings"));
  const Outcome outcome = recorder->interrupt();
  EXPECT_THAT(outcome.out + outcome.err + read_text(path(database)).value(), Not(HasSubstr("s3cret")));
}

TEST_F(Mqtt, TlsNeedsATrustedCertificateForTheRightName) {
  broker.require_tls();
  broker.start();
  const auto url = [&](const std::string& host, const std::string& options) {
    return fmt::format("mqtts://{}:{}/emon/node{}", host, broker.port(), options);
  };
  const auto meter = start_meter("period = '100ms'", {"--to", url("localhost", "?ca_file=ca.pem")});
  EXPECT_TRUE(
      start({"watch", "--source", url("localhost", "?ca_file=ca.pem")})->await_output("P1 ", test_timeout));
  for (const std::string& untrusted : {url("localhost", ""), url("127.0.0.1", "?ca_file=ca.pem")}) {
    const auto watcher = start({"watch", "--source", untrusted});
    EXPECT_TRUE(watcher->has_said("not trusted")) << untrusted;
    EXPECT_EQ(watcher->interrupt().out, "");
  }
  expect_refusal({"watch", "--source", url("localhost", "?ca_file=absent.pem")}, {"absent.pem"});
  expect_refusal({"watch", "--source", broker.url() + "?ca_file=ca.pem"}, {"mqtts://"});
}

TEST_F(Mqtt, APlugThatReportsOnChangeFeedsACampaign) {
  broker.start();
  const auto campaign = start({"run", "--source", broker.url(), "--loads", "cpu@5%", "--no-awake",
                               "--no-repeat", "--blocks", "1", "--phase", "4.5s", "--json"});
  ASSERT_TRUE(broker.await_subscriber());
  const auto report = [&](int watts) {
    broker.publish("SENSOR", fmt::format(R"({{"ENERGY":{{"Power":{}}}}})", watts));
  };
  report(40);
  ASSERT_TRUE(eventually([&] {
    return !descendants(campaign->pid(), "stress-ng").empty() &&
           number("SELECT count(*) FROM phases WHERE condition = 'cpu@5%'") > 0;
  }));
  // The plug takes this long to notice the load.
  std::this_thread::sleep_for(500ms);
  report(55);
  ASSERT_TRUE(await_rows("phases WHERE condition = 'cpu@5%' AND status = 'done'"));
  report(40);
  const Json results = campaign->wait().json();
  EXPECT_NEAR(row_of(results["profile"], "cpu@5%")["rise_w"], 15, 1e-9);
  EXPECT_EQ(results["meter"]["reports_on_change"], true);
  EXPECT_GT(warning_of(results, "reports_on_change").value("skipped_s", 0.0), 0);
  EXPECT_EQ(number("SELECT count(*) FROM gaps"), 0);
}

using Nvml = Sandbox;

TEST_F(Nvml, GivesOneReadingForEachRefresh) {
  environment.emplace_back("LD_LIBRARY_PATH=" FAKE_NVML_FOLDER);
  const auto recorder = start({"record", "--source", "nvml:0"});
  ASSERT_TRUE(await_rows("readings WHERE channel = 'average_w'", 10));
  EXPECT_EQ(number("SELECT count(*) - count(DISTINCT value) FROM readings WHERE channel = 'average_w'"), 0);
  EXPECT_EQ(rows("SELECT DISTINCT channel, round(end_s - start_s, 3), value - cast(value AS INTEGER) FROM "
                 "readings ORDER BY 1"),
            Json::parse(R"([["average_w", 1, 0.25], ["instant_w", 0.03, 0.5]])"));
  expect_refusal({"record", "--source", "nvml:3"}, {"no nvml:3"});
  expect_refusal({"record"}, {"nvml:0 (Simulated card)"});
}

}  // namespace
}  // namespace wattbench::test
