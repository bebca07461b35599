// Smart plugs through a real broker and into results. They report faster than real ones, to keep the tests
// short.
#include <fmt/core.h>

#include <thread>
#include <utility>

#include "base/text/text.hpp"
#include "tests/support/meters/mqtt_client.hpp"

namespace wattbench::test {
namespace {

class Plugs : public Sandbox {
 protected:
  Plugs() {
    broker.start();
    client.emplace(broker);
  }

  [[nodiscard]] std::string url(const std::string& topic) const {
    return fmt::format("mqtt://127.0.0.1:{}/{}", broker.port(), topic);
  }

  void record(const std::string& topic) {
    recorder = start({"record", "--source", url(topic)});
    ASSERT_TRUE(broker.await_subscriber());
  }

  void publish(const std::string& topic, const std::string& payload) { client->publish({{topic, payload}}); }

  void publish_zigbee(double watts, double amperes) {
    publish("home/zigbee",
            fmt::format(R"({{"state":"ON","power":{},"current":{},"voltage":230}})", watts, amperes));
  }

  Mosquitto broker{*this};
  std::optional<MqttClient> client;
  std::unique_ptr<Program> recorder;
};

TEST_F(Plugs, AWillIsAGapAcrossWhichNoValueIsHeld) {
  record("tele/desk");
  const auto report = [&](int watts) {
    publish("tele/desk/SENSOR", fmt::format(R"({{"ENERGY":{{"Power":{}}}}})", watts));
  };
  report(41);
  ASSERT_TRUE(await_rows("readings"));
  json_of({"mark", "before"});
  report(40);
  std::this_thread::sleep_for(2500ms);
  json_of({"mark", "dying"});
  publish("tele/desk/LWT", "Offline");
  ASSERT_TRUE(await_rows("gaps WHERE reason = 'the meter went offline'"));
  json_of({"mark", "offline"});
  std::this_thread::sleep_for(2500ms);
  json_of({"mark", "returning"});
  report(91);
  ASSERT_TRUE(await_rows("frames", 3));
  json_of({"mark", "after"});
  report(90);
  std::this_thread::sleep_for(2500ms);
  EXPECT_EQ(recorder->interrupt().status, 0);

  EXPECT_EQ(rows("SELECT reason, end_s - start_s > 2.5 FROM gaps"),
            Json::parse(R"([["the meter went offline", 1]])"));
  const Json profile = json_of({"results"})["profile"];
  EXPECT_NEAR(row_of(profile, "before")["watts"], 40, 0.5);
  EXPECT_NEAR(row_of(profile, "after")["watts"], 90, 0.5);
  EXPECT_THAT(profile.dump(), Not(HasSubstr("offline")));
}

TEST_F(Plugs, AZeroWhileCurrentFlowsIsLeftOut) {
  record("home/zigbee");
  publish_zigbee(46.2, 0.2);
  ASSERT_TRUE(await_rows("readings"));
  json_of({"mark", "steady"});
  publish_zigbee(46, 0.2);
  std::this_thread::sleep_for(700ms);
  publish_zigbee(0, 0.2);
  std::this_thread::sleep_for(3s);
  publish_zigbee(46, 0.2);
  std::this_thread::sleep_for(1900ms);
  EXPECT_EQ(recorder->interrupt().status, 0);
  EXPECT_NEAR(json_of({"results"})["profile"][0]["watts"], 46, 0.1);
  EXPECT_EQ(
      rows("SELECT value, reason FROM left_out_samples JOIN channels USING (channel_id) WHERE key = 'W'"),
      Json::parse(R"([[0, "the plug reports no power while current flows"]])"));
}

TEST_F(Plugs, ThreeChangesThatAreEvenlySpacedByChanceLeaveNoGap) {
  record("home/zigbee");
  for (const double watts : {46.2, 46.0, 0.0}) {
    publish_zigbee(watts, 0.2);
    std::this_thread::sleep_for(700ms);
  }
  std::this_thread::sleep_for(2300ms);
  publish_zigbee(46, 0.2);
  ASSERT_TRUE(await_rows("frames", 4));
  EXPECT_EQ(recorder->interrupt().status, 0);
  EXPECT_EQ(number("SELECT count(*) FROM gaps"), 0);
}

TEST_F(Plugs, MeansOfPastIntervalsGiveTheTrueRise) {
  constexpr Nanoseconds period = 3s;
  record("home");
  Instant poll = BootClock::now();
  const auto poll_plugs = [&](double watts) {
    publish("home/esphome/sensor/power/state", fmt::format("{}", watts));
    publish_zigbee(watts, watts / 230);
  };
  const auto copy_and_poll = [&](double cached_w, double watts) {
    std::this_thread::sleep_for(poll + period * 2 / 3 - BootClock::now());
    publish_zigbee(cached_w, cached_w / 230);
    std::this_thread::sleep_for((poll += period) - BootClock::now());
    poll_plugs(watts);
  };
  poll_plugs(50.2);
  ASSERT_TRUE(await_rows("recordings", 2));
  json_of({"mark", "idle", "--channel", "esphome/power"});
  copy_and_poll(50.2, 50.1);
  copy_and_poll(50.1, 49.9);
  copy_and_poll(49.9, 50.1);
  // The load starts a quarter of the way through a period, whose mean is thus of both levels.
  std::this_thread::sleep_for(period / 4);
  json_of({"mark", "load", "--channel", "esphome/power"});
  copy_and_poll(50.1, 80);
  copy_and_poll(80, 90.1);
  copy_and_poll(90.1, 89.9);
  ASSERT_TRUE(await_rows("readings WHERE value = 89.9", 2));
  EXPECT_EQ(recorder->interrupt().status, 0);
  for (const char* channel : {"esphome/power", "zigbee/W"}) {
    const Json results = json_of({"results", "--channel", channel});
    EXPECT_NEAR(row_of(results["profile"], "idle")["watts"], 50, 0.15) << channel;
    EXPECT_NEAR(row_of(results["profile"], "load")["watts"], 90, 0.15) << channel;
    EXPECT_NEAR(results["meter"]["window_s"], 3, 0.3) << channel;
  }
}

TEST_F(Plugs, MeansOfPastIntervalsGiveTheTrueEnergy) {
  write("watts", "50");
  // The measured command writes the true watts to a file, and the plug sends their mean every half second.
  const std::jthread plug([this](const std::stop_token& stop) {
    double watts = 50;
    double joules = 0;
    Instant last = BootClock::now();
    for (Instant reported = last, due = last + 500ms; !stop.stop_requested();) {
      std::this_thread::sleep_for(5ms);
      const Instant now = BootClock::now();
      joules += watts * to_seconds(now - std::exchange(last, now));
      const std::string text = read_text(path("watts")).value_or("");
      watts = text.empty() ? watts : std::stod(text);
      if (now >= due) {
        due += 500ms;
        publish(
            "desk/sensor/power/state",
            fmt::format("{:.2f}", std::exchange(joules, 0) / to_seconds(now - std::exchange(reported, now))));
      }
    }
  });
  const Json results = json_of({"measure", "--source", url("desk"), "--runs", "2", "--at-least", "1s",
                                "echo 150 > watts; sleep 2; echo 50 > watts"});
  const Json& figures = results["tasks"][0]["figures"];
  EXPECT_NEAR(figures["joules"]["value"], 150 * figures["seconds"]["value"].get<double>(), 15) << figures;
}

TEST_F(Plugs, ADeviceWithPowerInItsNameHasOnePowerChannel) {
  record("power-plug");
  for (const char* sensor : {"voltage", "current", "uptime", "wifi_signal", "power"}) {
    publish(fmt::format("power-plug/sensor/power_plug_{}/state", sensor), "46");
  }
  ASSERT_TRUE(await_rows("readings", 5));
  EXPECT_EQ(rows("SELECT unit FROM channels ORDER BY channel_id"),
            Json::parse(R"([["V"], ["A"], ["s"], [""], ["W"]])"));
}

}  // namespace
}  // namespace wattbench::test
