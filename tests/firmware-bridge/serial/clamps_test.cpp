#include <fmt/core.h>

#include "tests/support/meters/fake_port.hpp"
#include "tests/support/sandbox.hpp"
#include "tests/support/warnings.hpp"

namespace wattbench::test {
namespace {

class Clamps : public Sandbox {
 protected:
  /// The results of a stretch in which the meter repeats these keys.
  Json results_for(const std::string& options, const std::string& keys, const std::string& channel,
                   const std::string& banner = "") {
    database = fmt::format("{}.db", ++recordings_);
    const auto recorder = start({"record", "--source", source() + options, "--db", database});
    EXPECT_TRUE(port.await_reader());
    port.send(banner);
    auto meter = send_every(port, 50ms, [&](int count) { return fmt::format("MSG:{},{}", count, keys); });
    EXPECT_TRUE(await_rows("readings WHERE channel = 'MSG'", 10));
    json_of({"mark", "idle", "--db", database});
    EXPECT_TRUE(await_readings_after_mark("MSG", 10));
    EXPECT_EQ(recorder->interrupt().status, 0);
    meter = {};
    port.unplug();
    port.plug();
    return json_of({"results", "--channel", channel, "--db", database});
  }

  FakePort port{path("meter")};

 private:
  int recordings_ = 0;
};

TEST_F(Clamps, NamesAndScalesApplyWhenReadingAndLeaveTheValuesAsPrinted) {
  const Json results = results_for("?P4.name=psu-a&P4.turns=5&P4.reversed&P5.name=psu-b&P5.GAIN=0.1",
                                   "P4:-501,P5:300", "psu-a+psu-b");
  EXPECT_NEAR(results["profile"][0]["watts"], 130.2, 1e-9);
  EXPECT_NEAR(results["meter"]["resolution_w"], 0.2, 1e-9);
  EXPECT_NEAR(number("SELECT max(abs(value - 100.2)) FROM readings WHERE channel = 'psu-a'"), 0, 1e-9);
  EXPECT_EQ(number("SELECT min(value) FROM samples"), -501);
  EXPECT_THAT(warning_codes(results), Not(testing::Contains("negative_watts")));

  const auto watcher = start({"watch", "--source", source() + "?P1.turns=4&P1.name=rig&p2.gain=2"});
  const auto meter =
      send_every(port, 50ms, [](int count) { return fmt::format("MSG:{},P1:250,P2:0", count); });
  EXPECT_TRUE(watcher->await_output("rig 62.5 W", test_timeout));
  EXPECT_TRUE(watcher->has_said("options for p2 have had no effect, because the keys are MSG, P1, P2"));
}

TEST_F(Clamps, NegativeWattsAreWarnedOf) {
  EXPECT_EQ(warning_of(results_for("", "P1:-64", "P1"), "negative_watts")["key"], "P1");
}

TEST_F(Clamps, ApparentPowerIsWarnedOf) {
  // The results find a voltage that never moves. The decoder finds the other signs, and gives the channel a
  // caveat.
  for (const char* keys : {"Vrms:230.00,P1:64", "V1:230.00,P1:64"}) {
    EXPECT_EQ(warning_of(results_for("", keys, "P1"), "assumed_voltage")["voltage_v"], 230) << keys;
  }
  for (const auto& [keys, banner] :
       {std::pair{"Vrms:3.31,P1:64", ""}, {"P1:64", "AC missing - Apparent Power calc enabled\r\n"}}) {
    EXPECT_THAT(warning_of(results_for("", keys, "P1", banner), "channel_caveat").value("text", ""),
                HasSubstr("apparent power"));
  }
  EXPECT_THAT(warning_codes(results_for("", "Vrms:231.07,P1:64", "P1")),
              Not(testing::Contains(testing::AnyOf("assumed_voltage", "channel_caveat"))));
}

TEST_F(Clamps, ALoadTooSmallForItsClampIsWarnedOf) {
  const std::string banner = "iCal1 = 100.00, iLead1 = 3.20\r\n";
  EXPECT_NEAR(warning_of(results_for("", "V1:120.30,P1:64", "P1", banner), "below_clamp_range").at("least_w"),
              120, 0.5);
  EXPECT_THAT(warning_codes(results_for("?P1.rating=50A", "P1:64", "P1")),
              testing::Contains("below_clamp_range"));
  EXPECT_THAT(warning_codes(results_for("?P1.rating=50A&P1.turns=5", "P1:320", "P1")),
              Not(testing::Contains("below_clamp_range")));
  EXPECT_THAT(
      warning_of(results_for("?P1.rating=20A", "P1:320", "P1", banner), "channel_caveat").value("text", ""),
      HasSubstr("P1.gain=0.2"));
}

TEST_F(Clamps, BadOptionsAreRefused) {
  for (const auto& [option, text] :
       std::map<std::string, std::string>{{"P1.turns=0", "whole number"},
                                          {"P1.gain=-1", "reversed"},
                                          {"P1.rating=big", "20A"},
                                          {"P1.name=a+b", "sum"},
                                          {"P1.name=a&P2.name=a", "another channel"},
                                          {"P1.colour=red", "unknown key"}}) {
    expect_refusal({"watch", "--source", source() + "?" + option}, {text});
  }
}

TEST_F(Clamps, EachRadioNodeIsASourceOfItsOwn) {
  const auto recorder = start({"record", "--source", source() + "?8/power1.gain=2&8.table=emontxshield"});
  const auto meter = send_every(port, 50ms, [](int count) {
    return fmt::format("OK {} {} 0 0 0 0 0 0 0 200 89 (-40)", count % 2 == 0 ? 6 : 8,
                       count % 2 == 0 ? 61 : 17);
  });
  ASSERT_TRUE(await_rows("readings WHERE channel = 'power1'", 20));
  json_of({"mark", "idle"});
  ASSERT_TRUE(await_readings_after_mark("power1", 14));
  EXPECT_EQ(recorder->interrupt().status, 0);
  EXPECT_EQ(json_of({"results", "--channel", "6/power1"})["profile"][0]["watts"], 61);
  const Json other = json_of({"results", "--channel", "8/power1"});
  EXPECT_EQ(other["profile"][0]["watts"], 34);
  EXPECT_NEAR(other["meter"]["period_s"], 0.1, 0.03);
  expect_refusal({"results", "--channel", "power1"}, {"several sources", "/power1"});

  const auto watcher = start({"watch", "--source", source() + "?node=6", "--channel", "power1"});
  EXPECT_TRUE(watcher->await_output("power1 61 W", test_timeout));
  EXPECT_THAT(watcher->interrupt().out, Not(HasSubstr("17 W")));
}

TEST_F(Clamps, SourcesKeepTheirNumbersWhetherTheyCarryNodesOrStaySilent) {
  FakePort silent{path("silent")};
  FakePort third{path("third")};
  FakePort fourth{path("fourth")};
  const auto url = [this](const char* name) { return "serial:" + path(name).string(); };
  const auto recorder = start({"record", "--source", source(), "--source", url("silent"), "--source",
                               url("third"), "--source", url("fourth")});
  const auto radio = send_every(port, 50ms, [](int) { return "OK 6 61 0 0 0 0 0 0 0 200 89 (-40)"; });
  const auto low = send_every(third, 50ms, [](int) { return "power1:30,Vrms:230"; });
  const auto high = send_every(fourth, 50ms, [](int) { return "power1:40,Vrms:230"; });
  for (const int watts : {61, 30, 40}) {
    ASSERT_TRUE(await_rows(fmt::format("readings WHERE channel = 'power1' AND value = {}", watts), 10));
  }
  json_of({"mark", "idle", "--channel", "3:power1"});
  ASSERT_TRUE(await_readings_after_mark("power1", 3 * 14));
  recorder->interrupt();
  EXPECT_EQ(json_of({"results"})["profile"][0]["watts"], 30);

  json_of({"export", "-o", "copy.db"});
  json_of({"merge", "copy.db", "--db", "merged.db"});
  for (const std::string& file : {database, std::string("merged.db")}) {
    for (const auto& [channel, watts] : {std::pair("1:power1", 61), {"3:power1", 30}, {"4:power1", 40}}) {
      EXPECT_EQ(json_of({"results", "--channel", channel, "--db", file})["profile"][0]["watts"], watts)
          << channel << " of " << file;
    }
    expect_refusal({"results", "--channel", "2:power1", "--db", file}, {"there is no channel"});
  }
}

TEST_F(Clamps, MissedReportsAndRestartsAreGaps) {
  const auto recorder = start({"record", "--source", source(), "--json"});
  ASSERT_TRUE(port.await_reader());
  // The first line is believed only with the second. Each later one must be read by itself, to get a time of
  // its own.
  port.send("MSG:7,P1:64\r\n");
  int sent = 1;
  for (const int count : {8, 11, 1}) {
    port.send(fmt::format("MSG:{},P1:64\r\n", count));
    ASSERT_TRUE(await_rows("readings WHERE channel = 'P1'", ++sent));
  }
  const Json summary = recorder->interrupt().json()["sources"][0];
  EXPECT_EQ(summary["missed"], 2);
  EXPECT_EQ(summary["restarts"], 1);
  EXPECT_EQ(rows("SELECT reason FROM gaps ORDER BY start_s LIMIT 2"),
            Json::parse(R"([["2 reports went missing"], ["the meter restarted"]])"));
}

}  // namespace
}  // namespace wattbench::test
