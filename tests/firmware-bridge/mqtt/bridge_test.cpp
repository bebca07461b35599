#include <fmt/core.h>

#include <csignal>

#include "firmware-bridge/mqtt/republisher.hpp"
#include "tests/support/meters/fake_port.hpp"
#include "tests/support/meters/mqtt_client.hpp"

namespace wattbench::test {
namespace {

class Bridge : public Sandbox {
 protected:
  void start_bridge(const Words& more = {}) {
    Words line{"bridge", "--source", source(), "--to", broker.url()};
    line.insert(line.end(), more.begin(), more.end());
    bridge = start(line);
    ASSERT_TRUE(port.await_reader());
  }

  static std::map<std::string, std::string> await_messages(MqttClient& client,
                                                           const std::string& last_topic) {
    std::map<std::string, std::string> latest;
    EXPECT_TRUE(eventually([&] {
      for (const Message& message : client.take()) {
        latest[message.topic] = message.payload;
      }
      return latest.contains(last_topic);
    }));
    return latest;
  }

  Mosquitto broker{*this};
  FakePort port{path("meter")};
  std::unique_ptr<Program> bridge;
};

TEST_F(Bridge, PublishesEmonHubsTopicsAndOneFrame) {
  broker.start();
  MqttClient client(broker, "#");
  start_bridge();
  ASSERT_TRUE(bridge->has_said("Publishing"));
  port.send("MSG:3,V1:230.00,P1:-38,pulse:0\r\n");
  await_messages(client, "emon/node/missedprc");
  port.send("MSG:7,V1:229.84,P1:64,pulse:0\r\n");
  auto messages = await_messages(client, "emon/node/missedprc");
  const Json frame = Json::parse(messages.extract("wattbench/emon/node/frame").mapped());
  EXPECT_EQ(Json(messages),
            Json::parse(R"({"emon/node/MSG": "7", "emon/node/P1": "64", "emon/node/V1": "229.84",
    "emon/node/missed": "3", "emon/node/missedprc": "75", "emon/node/pulse": "0"})"));
  EXPECT_EQ(frame["seq"], 2);
  EXPECT_EQ(frame["values"]["P1"], 64);
  EXPECT_LE(frame["stamp_ns"], frame["sent_ns"]);
  EXPECT_EQ(frame["boot_id"].get<std::string>().size(), 36);

  port.send("OK 6 61 0 0 0 0 0 0 0 200 89 (-40)\r\n");
  EXPECT_EQ(await_messages(client, "emon/node_6/vrms").at("emon/node_6/vrms"), "229.84");
  EXPECT_EQ(bridge->interrupt().status, 0);
}

TEST_F(Bridge, AValueThatWasLeftOutReachesReadersWithItsReasonAndNoKeysTopic) {
  broker.start();
  const auto recorder = start({"record", "--source", broker.url()});
  ASSERT_TRUE(broker.await_subscriber());
  MqttClient client(broker, "#");
  start_bridge();
  ASSERT_TRUE(bridge->has_said("Publishing"));
  port.send("MSG:1,Vrms:229.84,P1:64,pulse:0\r\n");
  EXPECT_FALSE(await_messages(client, "emon/node/missedprc").contains("emon/node/P1"));
  EXPECT_TRUE(await_rows("left_out_samples WHERE value = 64 AND reason LIKE '%first report%'"));
}

TEST_F(Bridge, AnOutageLosesNothingEvenIfTheReceiverComesBackLast) {
  broker.start();
  const auto recorder = start({"record", "--source", broker.url()});
  ASSERT_TRUE(broker.await_subscriber());
  start_bridge();
  ASSERT_TRUE(bridge->has_said("Publishing"));
  // P1 holds the time at which the line was written.
  const auto meter = send_every(port, 100ms, [](int count) {
    return fmt::format("MSG:{},P1:{:.3f},sim:1", count,
                       to_seconds(std::chrono::system_clock::now().time_since_epoch()));
  });
  ASSERT_TRUE(await_rows("readings WHERE channel = 'P1'", 10));
  broker.stop();
  ASSERT_TRUE(await_rows("gaps WHERE reason LIKE '%was lost%'"));
  recorder->signal(SIGSTOP);
  ASSERT_TRUE(bridge->has_said("Frames wait in memory"));
  // The outage lasts long enough that a frame dated by its arrival would fail the check below.
  std::this_thread::sleep_for(2s);
  broker.start();
  MqttClient witness(broker, "#");
  await_messages(witness, "emon/node/P1");
  recorder->signal(SIGCONT);

  ASSERT_TRUE(await_rows("readings WHERE channel = 'P1'", 90));
  EXPECT_EQ(rows("SELECT count(*) - (max(value) - min(value) + 1), count(*) - count(DISTINCT value), "
                 "min(simulated) FROM readings WHERE channel = 'MSG'"),
            Json::parse("[[0, 0, 1]]"));
  // The backlog came several seconds late.
  EXPECT_LT(number("SELECT max(abs(arrived_s - value)) FROM readings WHERE channel = 'P1'"), 1);
  EXPECT_EQ(number("SELECT count(*) FROM gaps WHERE reason LIKE '%broker%'"), 0);
}

TEST_F(Bridge, ALateBrokerGetsTheBacklogOnTheFrameTopicOnly) {
  start_bridge();
  port.send("MSG:1,P1:64\r\n");
  ASSERT_TRUE(bridge->has_said("Frames wait in memory"));
  broker.start();
  MqttClient client(broker, "#");
  await_messages(client, "wattbench/emon/node/frame");
  port.send("MSG:2,P2:65\r\n");
  EXPECT_FALSE(await_messages(client, "emon/node/P2").contains("emon/node/P1"));
}

TEST_F(Bridge, SaysWhatItCouldNotDeliverAndRefusesBadSettings) {
  start_bridge({"--frames-only"});
  port.send("MSG:1,P1:64\r\nMSG:2,P1:64\r\n");
  // The advice on this line shows that the bridge has read the two before it.
  port.send("1 2 3\r\n");
  ASSERT_TRUE(bridge->has_said("lines of plain numbers"));
  const Outcome outcome = bridge->interrupt();
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("2 frames never reached the broker"));

  expect_refusal({"bridge", "--source", source()}, {"--to mqtt://"});
  expect_refusal({"bridge", "--source", "rapl:", "--to", broker.url()}, {"serial meter"});
  expect_refusal({"bridge", "--source", source() + "?P1.turns=3", "--to", broker.url()},
                 {"machine that reads it"});
  expect_refusal({"bridge", "--config", write("bridge.toml", "to = '" + broker.url() + "'\nqos = 3")},
                 {"line 2", "qos"});
}

TEST(FrameBuffer, KeepsWhatIsUnsentUpToItsLimitAndForgetsWhatIsOld) {
  FrameBuffer buffer;
  for (std::size_t count = 0; count < FrameBuffer::most_frames; ++count) {
    ASSERT_TRUE(buffer.add("rig", {.arrived = Instant(count * 1s)}));
  }
  EXPECT_FALSE(buffer.add("rig", {.arrived = Instant(40h)}));
  EXPECT_EQ(buffer.take_next(Instant(40h))->sequence, 2);
  buffer.resend("rig", 1, 3);
  EXPECT_EQ(buffer.take_next(Instant(40h))->sequence, 2);
  EXPECT_TRUE(buffer.add("rig", {.arrived = Instant(41h)}));
  buffer.resend("rig", 1, 3);
  EXPECT_EQ(buffer.take_next(Instant(41h))->sequence, 3);
}

}  // namespace
}  // namespace wattbench::test
