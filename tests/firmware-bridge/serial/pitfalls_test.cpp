// Fifteen faults that other readers of these meters have had. The inputs are made up.
#include <fmt/core.h>

#include <csignal>

#include "base/os/process_stat.hpp"
#include "base/text/text.hpp"
#include "tests/support/meters/fake_port.hpp"
#include "tests/support/meters/mqtt_client.hpp"

namespace wattbench::test {
namespace {

std::string report(int count, int watts) {
  return fmt::format("MSG:{},V1:229.84,P1:{},pulse:0\r\n", count, watts);
}

class SerialPitfall : public Sandbox {
 protected:
  void record(const std::string& options = "") {
    recorder = start({"record", "--source", source() + options, "--json"});
    ASSERT_TRUE(port.await_reader());
  }

  [[nodiscard]] Json watts(const std::string& channel = "P1") const {
    return rows("SELECT value FROM readings WHERE channel = '" + channel + "' ORDER BY arrived_s, value");
  }

  FakePort port{path("meter")};
  std::unique_ptr<Program> recorder;
};

TEST_F(SerialPitfall, ABannerIsNotData) {
  record();
  port.send("Vcal: 250.13\r\nCT3 detected, i3Cal:60.60\r\nPhase:1.7\r\n" + report(1, 73));
  ASSERT_TRUE(await_rows("readings"));
  EXPECT_EQ(rows("SELECT DISTINCT channel FROM readings ORDER BY 1"),
            Json::parse(R"([["MSG"], ["P1"], ["V1"], ["pulse"]])"));
}

TEST_F(SerialPitfall, TheWrongFormatIsNamedAndReadingGoesOn) {
  record("?format=radio");
  port.send(report(1, 73) + "OK 6 73 0 0 0 0 0 0 0 200 89 (-40)\r\n");
  ASSERT_TRUE(await_rows("readings WHERE channel = 'power1' AND value = 73"));
  EXPECT_TRUE(recorder->has_said("would fit format=pairs"));
  EXPECT_EQ(recorder->interrupt().json()["sources"][0]["rejected"], 1);
}

TEST_F(SerialPitfall, BytesThatAreNotTextDropTheirLineWhole) {
  record();
  port.send("MSG:8,V1:229.84,P1:7\3753,pulse:0\r\n" + report(9, 74));
  ASSERT_TRUE(await_rows("readings"));
  const Outcome outcome = recorder->interrupt();
  EXPECT_EQ(watts(), Json::parse("[[74]]"));
  EXPECT_EQ(outcome.json()["sources"][0]["rejected"], 1);
  EXPECT_THAT(outcome.out + outcome.err, Not(HasSubstr("\375")));
}

TEST_F(SerialPitfall, AMalformedSignalStrengthThrowsNothing) {
  record();
  port.send("OK 6 70 0 0 0 0 0 0 0 200 89 (-7q)\r\nOK 6 71 0 0 0 0 0 0 0 200 89 (-9876543210987)\r\n");
  ASSERT_TRUE(await_rows("readings"));
  EXPECT_EQ(watts("power1"), Json::parse("[[71]]"));
  EXPECT_EQ(watts("rssi"), Json::array());
}

TEST_F(SerialPitfall, InvalidJsonIsRejectedAndTheFormatMayChange) {
  record();
  port.send("{\"MSG\":4\",V1\":229.84,\"P1\":99}\r\n" + report(5, 75) +
            "{\"MSG\":6,\"V1\":229.84,\"P1\":76}\r\n");
  ASSERT_TRUE(await_rows("readings WHERE value = 76"));
  EXPECT_EQ(watts(), Json::parse("[[75], [76]]"));
}

TEST_F(SerialPitfall, NothingIsEchoedToTheMeter) {
  record();
  port.send("datalog = 4.90\r\nr\r\nz\r\n" + report(1, 73) + report(2, 73));
  ASSERT_TRUE(await_rows("readings WHERE channel = 'P1'", 2));
  EXPECT_EQ(recorder->interrupt().status, 0);
  EXPECT_EQ(port.received(), "");
}

TEST_F(SerialPitfall, SilenceIsAGapAndNeverAValue) {
  record();
  for (const int count : {1, 2}) {
    port.send(report(count, 73));
    ASSERT_TRUE(await_rows("readings WHERE channel = 'P1'", count));
  }
  ASSERT_TRUE(await_rows("gaps WHERE end_s IS NULL AND reason LIKE '%silent%'"));
  port.send(report(3, 80));
  ASSERT_TRUE(await_rows("gaps WHERE end_s - start_s > 1"));
  EXPECT_EQ(watts(), Json::parse("[[73], [73], [80]]"));
}

TEST_F(SerialPitfall, FiftyReopeningsJoinNoHalfLinesAndLeakNothing) {
  recorder = start({"watch", "--source", source()});
  const auto descriptors = [&] { return entries_of(fmt::format("/proc/{}/fd", recorder->pid())).size(); };
  std::size_t at_first = 0;
  const Instant began = BootClock::now();
  for (int round = 1; round <= 50; ++round) {
    ASSERT_TRUE(port.await_reader());
    port.send("99,pulse:0\r\n" + report(round, 100 + round) + "MSG:77,V1:229.84,P1:9");
    ASSERT_TRUE(recorder->await_output(fmt::format("P1 {} W", 100 + round), test_timeout));
    at_first = round == 1 ? descriptors() : at_first;
    EXPECT_EQ(descriptors(), at_first);
    port.unplug();
    port.plug();
  }
  // A loop that spins would use all of the time.
  EXPECT_LT(recorder->cpu_time(), (BootClock::now() - began) / 2);
  EXPECT_EQ(std::ranges::count(recorder->interrupt().out, '\n'), 50);
}

TEST_F(SerialPitfall, APseudoTerminalOpensByItsOwnNameToo) {
  recorder = start({"record", "--source", "serial:" + std::filesystem::read_symlink(path("meter")).string()});
  ASSERT_TRUE(port.await_reader());
  port.send(report(1, 73));
  EXPECT_TRUE(await_rows("readings WHERE value = 73"));
}

TEST_F(SerialPitfall, OnlyAFailureToSetRawModeIsFatal) {
  // A pseudo-terminal refuses every request about modem lines and adapters.
  record("?baud=115200");
  port.send(report(1, 73));
  EXPECT_TRUE(await_rows("readings WHERE value = 73"));
  expect_refusal({"watch", "--source", "serial:/dev/null"}, {"/dev/null", "Inappropriate ioctl"});
}

class MqttPitfall : public Sandbox {
 protected:
  Mosquitto broker{*this};
};

TEST_F(MqttPitfall, ABurstOfKeysIsOneFrameWithOneTime) {
  broker.start();
  const auto recorder = start({"record", "--source", broker.url()});
  ASSERT_TRUE(broker.await_subscriber());
  MqttClient hub(broker);
  hub.publish({{"emon/node/MSG", "31"}, {"emon/node/P1", "64"}});
  // A hub spreads a burst over about this long.
  std::this_thread::sleep_for(20ms);
  hub.publish({{"emon/node/P2", "17"}});
  ASSERT_TRUE(await_rows("readings", 3));
  EXPECT_EQ(number("SELECT count(DISTINCT arrived_s) FROM readings"), 1);
}

TEST_F(MqttPitfall, AChannelInTheWrongCaseListsTheKeysSeen) {
  broker.start();
  const auto meter = start_meter("period = '100ms'", {"--to", broker.url()});
  expect_refusal({"record", "--source", broker.url(), "--channel", "p1"}, {"no channel \"p1\"", "P1, P2"});
}

TEST_F(MqttPitfall, ARestartedBrokerIsSubscribedToAgain) {
  const auto recorder = start({"record", "--source", broker.url()});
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

TEST_F(MqttPitfall, AHundredMessagesSentExactlyOnceAllArrive) {
  broker.start();
  const auto recorder = start({"record", "--source", broker.url()});
  ASSERT_TRUE(broker.await_subscriber());
  std::vector<std::pair<std::string, std::string>> messages;
  for (int watts = 1; watts <= 100; ++watts) {
    messages.emplace_back("emon/node/P1", std::to_string(watts));
  }
  MqttClient(broker).publish(messages, QualityOfService::exactly_once);
  ASSERT_TRUE(await_rows("readings", 100));
  EXPECT_EQ(number("SELECT sum(value) FROM readings"), 5050);
}

TEST_F(MqttPitfall, ABrokerMayStartLateAndAStopIsHeardMeanwhile) {
  const auto impatient = start({"watch", "--source", broker.url()});
  const auto recorder = start({"record", "--source", broker.url()});
  ASSERT_TRUE(await_rows("gaps WHERE reason LIKE '%cannot be reached%'"));
  ASSERT_TRUE(impatient->has_said("cannot be reached"));
  impatient->signal(SIGTERM);
  EXPECT_EQ(impatient->wait().status, 0);
  // The broker stays away until the recorder has slowed its attempts as far as it will.
  std::this_thread::sleep_for(3s);
  broker.start();
  ASSERT_TRUE(broker.await_subscriber());
  broker.publish("P1", "64");
  EXPECT_TRUE(await_rows("readings WHERE value = 64"));
}

}  // namespace
}  // namespace wattbench::test
