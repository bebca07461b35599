#include "firmware-bridge/decoders/mqtt/mqtt_decoder.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <numeric>

#include "tests/support/meters/mqtt_listener.hpp"

namespace wattbench::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(MqttDecoder, OneBurstIsOneFrameAtItsFirstArrival) {
  MqttListener hub("emon/rig");
  for (const int report : {1, 2}) {
    hub.hear("emon/rig/MSG", std::to_string(report), 10ms);
    hub.hear("emon/rig/P1", "100");
    hub.hear("emon/rig/status", "online");
    hub.hear("emon/rig/freeram", "21000");
    hub.hear("emon/rig/P2", "23.200000000000003", 40ms);
  }
  EXPECT_THAT(hub.values("P1"), ElementsAre(100, 100));
  EXPECT_EQ(hub.heard.frames[0].arrived, Instant(10ms));
  EXPECT_EQ(hub.heard.frames[1].samples.size(), 3);
  EXPECT_EQ(hub.heard.rejections.size(), 2);
}

TEST(MqttDecoder, AReadingThroughAHubMayBeAsLateAsTheHubAndTheRadioMakeIt) {
  MqttListener hub("emon/rig");
  hub.hear("emon/rig", R"({"MSG": 5, "V1": 231.4, "F": 50.01, "P1": 64, "P12": 0, "time": 1.5})");
  EXPECT_EQ(hub.decoder.traits_of("P1", hub.heard.frames.at(0)).slack, 980ms + 400ms);
}

TEST(MqttDecoder, WithoutACounterARepeatOrAPauseEndsTheFrame) {
  MqttListener hub("emon/rig");
  hub.hear("emon/rig/power1", "1");
  hub.hear("emon/rig/power1", "2");
  hub.hear("emon/rig/power2", "3", 5s);
  hub.decoder.flush();
  EXPECT_EQ(hub.heard.frames.size(), 3);
}

TEST(MqttDecoder, APieceOfALineThatAHubPassedOnIsNoReport) {
  MqttListener hub("emon/rig");
  hub.hear("emon/rig/MSG", "1");
  hub.hear("emon/rig/P1", "64");
  hub.hear("emon/rig/P1", "4", 1s);
  hub.hear("emon/rig/Vcal", "250.1", 1s);
  EXPECT_THAT(hub.values("P1"), ElementsAre(64));
  EXPECT_THAT(hub.values("Vcal"), ElementsAre());
}

TEST(MqttDecoder, AReportInTwoModesCountsOnce) {
  for (const Nanoseconds between_modes : {Nanoseconds(5ms), Nanoseconds(900ms)}) {
    MqttListener hub("emon/rig");
    for (int report = 1; report <= 9; ++report) {
      hub.hear("emon/rig/MSG", std::to_string(report), 9s);
      hub.hear("emon/rig/P1", std::to_string(60 + report));
      if (report <= 3) {
        hub.hear("emon/rig",
                 fmt::format(R"({{"MSG": {}, "P1": {}, "pf1": NaN, "time": 1.5}})", report, 60 + report),
                 between_modes);
      }
    }
    // It takes three reports to be sure that JSON has been switched off.
    EXPECT_THAT(hub.values("P1"), ElementsAre(61, 62, 63, 66, 67, 68, 69));
  }
}

TEST(MqttDecoder, ListsOfValuesTakeTheirNodesNames) {
  MqttListener hub("emonhub", "40.names=P1");
  hub.hear("emonhub/rx/6/values", "61,0,0,0,229.84,-52");
  hub.hear("emonhub/rx/40/values", "17,-3");
  EXPECT_THAT(hub.heard.frames.at(0).samples,
              ElementsAre(Sample{"power1", 61}, Sample{"power2", 0}, Sample{"power3", 0}, Sample{"power4", 0},
                          Sample{"vrms", 229.84}, Sample{"rssi", -52}, Sample{"node", 6}));
  EXPECT_THAT(hub.heard.frames.at(1).samples,
              ElementsAre(Sample{"P1", 17}, Sample{"2", -3}, Sample{"node", 40}));
  EXPECT_EQ(hub.heard.frames.at(1).node, "rx/40");
}

TEST(MqttDecoder, AListThatFitsTwoTablesIsNotGuessedAt) {
  // An emonTx6 with the hub's two counts is as long as an emonTx4 without them.
  const std::string values = "7,240.1,240.2,240.3,61,0,0,0,0,0,5,0,0,0,0,0,0,0,-52";
  MqttListener unsure("emonhub");
  unsure.hear("emonhub/rx/17/values", values);
  EXPECT_THAT(unsure.values("P1"), ElementsAre());
  EXPECT_THAT(unsure.heard.advice, ElementsAre(HasSubstr("17.table=")));
  MqttListener told("emonhub", "17.table=emontx6");
  told.hear("emonhub/rx/17/values", values);
  EXPECT_THAT(told.values("P1"), ElementsAre(61));
}

TEST(MqttDecoder, PlugsGiveWatts) {
  struct Case {
    std::string device;
    std::string topic;
    std::string payload;
    std::string key;
  };
  for (const Case& plug :
       {Case{"tele/desk", "/SENSOR", R"({"Time":"x","ENERGY":{"Power":41.5,"Total":2}})", "W"},
        {"tele/desk", "/SENSOR", R"({"ENERGY":{"Power":[3,41.5]}})", "W2"},
        {"shellies/plug-1", "/relay/0/power", "41.5", "W"},
        {"shellies/em-1", "/emeter/1/power", "41.5", "W1"},
        {"plus-1", "/status/switch:0", R"({"apower":41.5})", "W"},
        {"plus-1", "/events/rpc", R"({"params":{"ts":5,"pm1:0":{"apower":41.5}}})", "W"},
        {"zigbee2mqtt/desk", "", R"({"state":"ON","power":41.5,"voltage":null})", "W"},
        {"desk", "/sensor/desk_power/state", "41.5", "desk_power"}}) {
    SCOPED_TRACE(plug.payload);
    MqttListener listener(plug.device);
    listener.hear(plug.device + plug.topic, plug.payload);
    listener.hear(plug.device + "/temperature", "35.2");
    listener.hear(plug.device + "/sensor/desk_power/state", "None");
    EXPECT_THAT(listener.values(plug.key), ElementsAre(41.5));
    ASSERT_EQ(listener.heard.frames.size(), 1);
    const ChannelTraits traits = listener.decoder.traits_of(plug.key, listener.heard.frames[0]);
    EXPECT_EQ(traits.unit, "W");
    EXPECT_EQ(traits.on_change, plug.key != "desk_power") << "only ESPHome starts out as periodic";
    EXPECT_EQ(listener.heard.frames[0].node, "");
  }
}

TEST(MqttDecoder, AShellysStatusAndEventCountOnce) {
  MqttListener plug("plus-1");
  plug.hear("plus-1/events/rpc", R"({"params":{"ts":5,"switch:0":{"apower":41.5}}})");
  plug.hear("plus-1/status/switch:0", R"({"apower":41.5,"voltage":230})");
  plug.hear("plus-1/status/switch:0", R"({"apower":44})");
  EXPECT_THAT(plug.values("W"), ElementsAre(41.5, 44));
}

TEST(MqttDecoder, AnyFieldIsReadByItsPointer) {
  MqttListener meter("pdu", "pointer=/outlets/1/Load&pointer=/sum");
  meter.hear("pdu", R"({"outlets":[{"Load":1},{"Load":"41.5"}],"sum":42.5})");
  meter.hear("pdu", R"({"outlets":[]})");
  meter.hear("pdu", "7");
  EXPECT_THAT(meter.values("outlets.1.Load"), ElementsAre(41.5));
  EXPECT_FALSE(meter.decoder.traits_of("sum", meter.heard.frames.at(0)).on_change);
  EXPECT_EQ(meter.heard.rejections.size(), 2);
  EXPECT_THROW(format_from<MqttFormat>("pointer=sum"), InputError);
}

TEST(MqttDecoder, InputPastALimitIsRefusedByName) {
  MqttListener hub("emon");
  hub.hear("emon/rig/P1", std::string(70'000, '1'));
  hub.hear("emon/rig", std::string(40, '[') + std::string(40, ']'));
  for (int node = 0; node <= 64; ++node) {
    hub.hear(fmt::format("emon/rig{}/P1", node), "5");
  }
  EXPECT_THAT(hub.heard.rejections,
              ElementsAre(HasSubstr("64 KiB"), HasSubstr("32 levels"), HasSubstr("limit of 64 for")));
  EXPECT_EQ(hub.values("P1").size(), 64);
}

RC_GTEST_PROP(BridgeReceiver, FramesComeOnceInOrderAndOnTimeHoweverTheyTravel, ()) {
  MqttListener receiver("emon/rig");
  receiver.hear_frame(1, 1ms);
  const int last = *rc::gen::inRange(2, 40);
  for (int sequence = 2; sequence <= last; ++sequence) {
    // Each may be lost or doubled, except the last, which shows what is missing.
    for (int copies = sequence == last ? 1 : *rc::gen::inRange(0, 3); copies > 0; --copies) {
      receiver.hear_frame(sequence, *rc::gen::inRange(1, 50) * 1ms);
      receiver.hear("emon/rig/P1", "999");
    }
    for (; !receiver.requests.empty(); receiver.requests.erase(receiver.requests.begin())) {
      for (auto missing = receiver.requests.front().from; missing < receiver.requests.front().until;
           ++missing) {
        receiver.hear_frame(static_cast<int>(missing), 5ms);
      }
    }
  }
  std::vector<double> expected(static_cast<std::size_t>(last));
  std::iota(expected.begin(), expected.end(), 1);
  RC_ASSERT(receiver.values("P1") == expected);
  for (const Frame& frame : receiver.heard.frames) {
    RC_ASSERT(std::abs(to_seconds(frame.arrived.time_since_epoch()) - *frame.value("P1")) < 0.01);
  }
}

TEST(BridgeReceiver, FindsTheTimesAgainAfterTheBridgesClockHasPaused) {
  MqttListener receiver("emon/rig");
  for (int second = 1; second <= 30; ++second) {
    const Instant stamp(1000s + second * 1s - (second > 10 ? 5s : 0s));
    if (second <= 10 || second > 15) {
      receiver.now = Instant(second * 1s);
      const Frame frame{.arrived = stamp, .samples = {{"P1", static_cast<double>(second)}}};
      receiver.hear("wattbench/emon/rig/frame",
                    encode({"first", second > 10 ? second - 5 : second, stamp, frame}));
    }
  }
  EXPECT_EQ(receiver.heard.sound_values("P1").size(), 25);
  for (const Frame& frame : receiver.heard.frames) {
    EXPECT_NEAR(to_seconds(frame.arrived.time_since_epoch()), *frame.value("P1"), 0.01);
  }
}

TEST(BridgeReceiver, MessagesThatWereHeldUpAreNotTakenForAPause) {
  MqttListener receiver("emon/rig");
  for (int second = 1; second <= 30; ++second) {
    const Instant stamp(1000s + second * 1s);
    receiver.now = std::max(receiver.now, Instant(second > 10 && second < 20 ? 20s : second * 1s));
    const Frame frame{.arrived = stamp, .samples = {{"P1", static_cast<double>(second)}}};
    receiver.hear("wattbench/emon/rig/frame", encode({"first", second, stamp, frame}));
  }
  EXPECT_EQ(receiver.heard.sound_values("P1").size(), 30);
  for (const Frame& frame : receiver.heard.frames) {
    EXPECT_NEAR(to_seconds(frame.arrived.time_since_epoch()), *frame.value("P1"), 0.01);
  }
}

TEST(BridgeReceiver, GoesOnWithoutFramesThatNeverComeAndFollowsARestartedBridge) {
  MqttListener receiver("emon/rig");
  for (const int sequence : {5, 7, 9, 11, 13, 15, 17}) {
    receiver.hear_frame(sequence, 1ms);
  }
  EXPECT_THAT(receiver.heard.values("P1"), ElementsAre(5, 7));
  EXPECT_FALSE(receiver.heard.frames.at(1).follows_on);
  receiver.hear_frame(2, 1ms, "second");
  EXPECT_EQ(receiver.requests.back().boot_id, "second");
  EXPECT_EQ(receiver.requests.back().from, 1);
  receiver.hear_frame(18, 1ms);
  EXPECT_THAT(receiver.heard.rejections, ElementsAre(HasSubstr("second bridge")));
}

}  // namespace
}  // namespace wattbench::test
