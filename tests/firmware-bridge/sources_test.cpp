#include <fmt/core.h>

#include "core/text.hpp"
#include "tests/support/fake_port.hpp"
#include "tests/support/mosquitto.hpp"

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

TEST_F(Serial, SilenceIsAGapAndNeverAValue) {
  const auto recorder = start({"record", "--source", source()});
  ASSERT_TRUE(port.await_reader());
  for (const int report : {1, 2, 3}) {
    port.send(numbered_line(report) + "\r\n");
    std::this_thread::sleep_for(100ms);
  }
  ASSERT_TRUE(await_rows("gaps WHERE end_s IS NULL AND reason LIKE '%silent%'"));
  port.send(numbered_line(4) + "\r\n");
  ASSERT_TRUE(await_rows("gaps WHERE end_s - start_s > 1"));
  EXPECT_EQ(number("SELECT count(*) FROM readings WHERE channel = 'P1'"), 4);
}

TEST_F(Serial, AnUnpluggedPortIsReopenedWithoutJoiningHalfLinesOrLeaking) {
  const auto recorder = start({"record", "--source", source()});
  const auto descriptors = [&] {
    return std::distance(std::filesystem::directory_iterator(fmt::format("/proc/{}/fd", recorder->pid())),
                         {});
  };
  std::ptrdiff_t at_first = 0;
  for (int round = 1; round <= 4; ++round) {
    ASSERT_TRUE(port.await_reader());
    port.send("9,pulse:0\r\n" + numbered_line(round) + "\r\nMSG:99,V1:230.10,P1:9");
    ASSERT_TRUE(await_rows("readings WHERE channel = 'P1'", round));
    at_first = round == 1 ? descriptors() : at_first;
    EXPECT_EQ(descriptors(), at_first);
    port.unplug();
    ASSERT_TRUE(await_rows("gaps WHERE reason LIKE '%unplugged%'", round));
    port.plug();
  }
  EXPECT_EQ(number("SELECT max(value) FROM readings WHERE channel = 'P1'"), 4);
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
  EXPECT_TRUE(watcher->await_output("P1+P2 42 W", patience));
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
    std::this_thread::sleep_for(1s);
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

TEST_F(Mqtt, SurvivesABrokerThatStartsLateAndRestarts) {
  const auto recorder = start({"record", "--source", broker.url()});
  ASSERT_TRUE(await_rows("gaps WHERE reason LIKE '%cannot be reached%'"));
  for (const int round : {1, 2}) {
    broker.start();
    ASSERT_TRUE(broker.await_subscriber());
    broker.publish("P1", std::to_string(round));
    ASSERT_TRUE(await_rows("readings", round));
    broker.stop();
    ASSERT_TRUE(await_rows("gaps WHERE reason LIKE '%was lost%'", round));
  }
  EXPECT_EQ(recorder->interrupt().status, 0);
  EXPECT_EQ(number("SELECT count(*) FROM gaps WHERE end_s IS NULL"), 0);
}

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
  EXPECT_TRUE(start({"watch", "--source", broker.url()})->has_said("refused the login"));

  const std::string url =
      broker.url("lab") + "?password_file=" + write("password", "s3cret-word\r\n").string();
  const auto meter = start_meter("period = '100ms'", {"--to", url});
  const auto recorder = start({"record", "--source", url});
  ASSERT_TRUE(await_rows("readings"));
  const Outcome outcome = recorder->interrupt();
  EXPECT_THAT(outcome.out + outcome.err + read_text(path(database)).value(), Not(HasSubstr("s3cret")));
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
