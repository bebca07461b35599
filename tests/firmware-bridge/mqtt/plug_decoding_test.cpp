// What the decoder makes of smart plugs' messages, at their real pace on a simulated clock.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "firmware-bridge/decoders/plugs/plugs.hpp"
#include "tests/support/meters/mqtt_listener.hpp"

namespace wattbench::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

struct ZigbeePlug : MqttListener {
  explicit ZigbeePlug(const std::string& options = "") : MqttListener("zigbee2mqtt/desk", options) {}

  void report(Nanoseconds after, double watts, double amperes = 0.2) {
    hear("zigbee2mqtt/desk",
         fmt::format(R"({{"state":"ON","power":{},"current":{},"voltage":230}})", watts, amperes), after);
  }
};

TEST(PlugDecoding, APolledZigbeePlugIsPeriodicAndItsCopiesAreLeftOut) {
  ZigbeePlug plug;
  for (const double watts : {50, 51, 52, 52, 70, 90}) {
    plug.report(43s, watts);
    plug.report(100ms, watts);
    plug.report(16900ms, watts);
  }
  EXPECT_EQ(plug.heard.cadence.kind, Cadence::Kind::periodic);
  EXPECT_EQ(plug.heard.cadence.period, 60s);
  EXPECT_EQ(plug.heard.cadence.since, Instant(43s));
  EXPECT_THAT(plug.heard.sound_values("W"), ElementsAre(50, 51, 52, 52, 70, 90));
}

TEST(PlugDecoding, APolledPlugThatWasOutOfReachStaysPeriodic) {
  ZigbeePlug plug;
  for (int poll = 0; poll < 20; ++poll) {
    plug.report(poll == 8 ? 600s : 10s, 50 + poll);
    EXPECT_EQ(plug.heard.cadence.kind, poll < 2 ? Cadence::Kind::unknown : Cadence::Kind::periodic) << poll;
  }
  EXPECT_EQ(plug.heard.cadence.period, 10s);
}

TEST(PlugDecoding, AZigbeePlugThatKeepsToNoClockReportsOnChange) {
  ZigbeePlug uneven;
  double watts = 50;
  for (const Nanoseconds pause : {1s, 7s, 31s, 5s, 83s, 11s}) {
    uneven.report(pause, watts += 6);
  }
  EXPECT_EQ(uneven.heard.cadence.kind, Cadence::Kind::on_change);
  EXPECT_EQ(uneven.heard.sound_values("W").size(), 6);

  ZigbeePlug quiet;
  quiet.report(1s, 50);
  quiet.decoder.expire(quiet.now + 70s);
  EXPECT_EQ(quiet.heard.cadence.kind, Cadence::Kind::on_change);

  ZigbeePlug even_by_chance;
  for (const Nanoseconds pause : {1s, 7s, 7s, 20s}) {
    even_by_chance.report(pause, watts += 6);
  }
  EXPECT_EQ(even_by_chance.heard.cadence.kind, Cadence::Kind::on_change);
  EXPECT_EQ(even_by_chance.heard.cadence.since, Instant(1s));

  ZigbeePlug told("reports=periodic");
  for (const Nanoseconds pause : {1s, 7s, 31s, 5s}) {
    told.report(pause, watts += 6);
  }
  EXPECT_EQ(told.heard.cadence.kind, Cadence::Kind::periodic);
}

TEST(PlugDecoding, EspHomeIsPeriodicUnlessAFilterSendsOnlyChanges) {
  MqttListener by_clock("desk");
  MqttListener filtered("desk");
  for (const Nanoseconds pause : {1s, 7s, 31s, 5s, 83s, 11s, 47s}) {
    by_clock.hear("desk/sensor/desk_voltage/state", "230", 4s);
    by_clock.hear("desk/sensor/desk_power/state", "50", 6s);
    filtered.hear("desk/sensor/desk_power/state", "50", pause);
  }
  EXPECT_EQ(by_clock.heard.cadence.kind, Cadence::Kind::periodic);
  EXPECT_EQ(by_clock.heard.cadence.period, 10s);
  EXPECT_EQ(filtered.heard.cadence.kind, Cadence::Kind::on_change);
}

TEST(PlugDecoding, AZeroCountsOnceTheCurrentHasStoppedToo) {
  ZigbeePlug plug;
  plug.report(1s, 46);
  plug.report(5s, 0);
  plug.report(1700ms, 0, 0);
  EXPECT_THAT(plug.heard.sound_values("W"), ElementsAre(46, 0));
  EXPECT_THAT(plug.heard.losses, ElementsAre());
}

TEST(PlugDecoding, AFalseZeroThatLastsIsAGapFromItsStart) {
  ZigbeePlug plug;
  plug.report(1s, 46);
  plug.report(5s, 0);
  plug.report(27s, 46);
  EXPECT_THAT(plug.heard.losses, ElementsAre(Pair(HasSubstr("no power while current flows"), Instant(6s))));
  EXPECT_THAT(plug.heard.sound_values("W"), ElementsAre(46, 46));
}

TEST(PlugDecoding, AThreePhaseShellyGivesEachPhaseAndTheirTotal) {
  const std::string phases =
      R"({"id":0,"a_act_power":310.5,"a_aprt_power":400.2,"a_current":1.74,"a_voltage":230,"b_act_power":90,
          "b_current":0.5,"b_voltage":231,"c_act_power":0,"c_current":0.08,"c_voltage":229,"n_current":null,
          "total_act_power":400.5,"total_aprt_power":534.1,"total_current":2.32})";
  MqttListener meter("rack");
  meter.hear("rack/status/em:0", phases, 1s);
  meter.hear("rack/events/rpc", R"({"method":"NotifyStatus","params":{"ts":1.5,"em:0":)" + phases + "}}",
             15s);
  meter.hear("rack/status/emdata:0", R"({"id":0,"a_total_act_energy":800.25,"total_act":1200.5})", 15s);
  EXPECT_THAT(meter.heard.sound_values("W"), ElementsAre(400.5, 400.5));
  EXPECT_THAT(meter.heard.sound_values("W_a"), ElementsAre(310.5, 310.5));
  EXPECT_THAT(meter.heard.sound_values("W_c"), ElementsAre(0, 0));
  EXPECT_THAT(meter.heard.sound_values("Wh"), ElementsAre(1200.5));
  EXPECT_THAT(meter.heard.losses, ElementsAre());

  const Frame& frame = meter.heard.frames.front();
  EXPECT_TRUE(meter.decoder.traits_of("W", frame).is_main);
  EXPECT_EQ(meter.decoder.traits_of("W_b", frame).unit, "W");
  EXPECT_THAT(meter.decoder.traits_of("W_b", frame).part_of, ElementsAre("W"));
  EXPECT_EQ(meter.decoder.traits_of("A_b", frame).unit, "A");
}

TEST(PlugDecoding, AnIdleClampOfAShellyIsNoFalseZero) {
  MqttListener meter("rack");
  meter.hear("rack/status/em1:0", R"({"id":0,"current":0.08,"voltage":234.9,"act_power":0})", 1s);
  meter.hear("rack/status/em1:1", R"({"id":1,"current":2.6,"voltage":234.9,"act_power":501.8})", 20s);
  EXPECT_THAT(meter.heard.sound_values("W"), ElementsAre(0));
  EXPECT_THAT(meter.heard.sound_values("W1"), ElementsAre(501.8));
  EXPECT_THAT(meter.heard.losses, ElementsAre());
}

TEST(PlugDecoding, EachMakesWillIsALoss) {
  struct Case {
    std::string topic;
    std::pair<std::string, std::string> reading;
    std::pair<std::string, std::string> will;
  };
  const std::pair<std::string, std::string> tasmota{"tele/desk/SENSOR", R"({"ENERGY":{"Power":40}})"};
  const std::pair<std::string, std::string> zigbee{"zigbee2mqtt/desk", R"({"power":40})"};
  for (const Case& plug : std::vector<Case>{
           {"tele/desk", tasmota, {"tele/desk/LWT", "Offline"}},
           {"tele/desk/SENSOR", tasmota, {"tele/desk/LWT", "Offline"}},
           {"shellies/a", {"shellies/a/relay/0/power", "40"}, {"shellies/a/online", "false"}},
           {"desk", {"desk/sensor/power/state", "40"}, {"desk/status", "offline"}},
           {"desk", {"desk/sensor/power/state", "40"}, {"desk/sensor/power/state", "None"}},
           {"zigbee2mqtt/desk", zigbee, {"zigbee2mqtt/desk/availability", R"({"state":"offline"})"}},
           {"zigbee2mqtt/desk", zigbee, {"zigbee2mqtt/bridge/state", "offline"}}}) {
    MqttListener listener(plug.topic);
    listener.hear(plug.reading.first, plug.reading.second, 1s);
    listener.hear("tele/desk2/LWT", "Offline", 1s);
    listener.hear(plug.will.first, plug.will.second, 1s);
    EXPECT_THAT(listener.heard.losses, ElementsAre(Pair(testing::_, Instant(3s)))) << plug.will.first;
  }
}

TEST(PlugDecoding, MessagesThatWaitedForAStoppedRecorderAreLeftOut) {
  MqttListener plug("shellies/a");
  plug.hear("shellies/a/relay/0/power", "40", 1s);
  plug.decoder.note_stall({Instant(2s), Instant(62s)});
  plug.hear("shellies/a/relay/0/power", "90", 61s);
  plug.hear("shellies/a/relay/0/power", "41", 5s);
  EXPECT_THAT(plug.heard.sound_values("W"), ElementsAre(40, 41));
  EXPECT_THAT(plug.heard.losses, ElementsAre(Pair(HasSubstr("held up"), Instant(2s))));
}

TEST(PlugDecoding, ASensorsUnitComesFromItsOwnPartOfItsName) {
  for (const auto& [name, unit] :
       std::vector<std::pair<std::string, std::string>>{{"power_plug_power", "W"},
                                                        {"power", "W"},
                                                        {"power_l2", "W"},
                                                        {"power_plug_wattage", "W"},
                                                        {"current_power", "W"},
                                                        {"power_plug_voltage", "V"},
                                                        {"power_strip_current", "A"},
                                                        {"power_plug_uptime", "s"},
                                                        {"power_plug_power_factor", "ratio"},
                                                        {"power_plug_apparent_power", "VA"},
                                                        {"power_plug_free_memory", ""},
                                                        {"power_plug_total", ""},
                                                        {"total_daily_power", ""},
                                                        {"wifi_tx_power", ""},
                                                        {"power_kw", ""}}) {
    EXPECT_EQ(unit_of_sensor(name, "lab/power-plug-4f2a1c"), unit) << name;
  }
}

}  // namespace
}  // namespace wattbench::test
