// Logs as monitoring tools write them. All the numbers are made up.
#include <fmt/core.h>

#include "tests/support/import_rig.hpp"
#include "tests/support/warnings.hpp"

namespace wattbench::test {
namespace {

class ToolLogs : public ImportRig {
 protected:
  [[nodiscard]] double watts_in(const std::string& text, const Words& options = {}) const {
    return watts_of(import(text, options));
  }

  void expect_log_refused(const std::string& text, Words options, const Words& causes) const {
    options.insert(options.begin(), {"import", write("log.csv", text)});
    expect_refusal(options, causes);
  }

  static std::string repeated(int count, const std::function<std::string(int)>& row) {
    std::string text;
    for (int index = 1; index <= count; ++index) {
      text += row(index);
    }
    return text;
  }
};

TEST_F(ToolLogs, TheFieldCasesGiveTheirWatts) {
  struct FieldCase {
    const char* file;
    double watts;
    int readings;
    Words options;
  };
  for (FieldCase known : std::vector<FieldCase>{{"06-unavailable.csv", 39.947, 20},
                                                {"07-summary-footer.csv", 15, 6},
                                                {"08-unpadded-seconds.csv", 25, 6},
                                                {"09-wide.csv", 25, 6, {"--channel", "CPU Package Power"}},
                                                {"10-same-name-twice.csv", 25, 6},
                                                {"11-heading-again-at-end.csv", 25, 6},
                                                {"13-spaced-date.csv", 12, 6},
                                                {"14-metrics.json", 90, 6},
                                                {"15-tegrastats.log", 4, 6, {"--channel", "VDD_IN"}},
                                                {"16-long-format.csv", 18, 8, {"--channel", "CPU Package"}},
                                                {"17-no-time.csv", 30, 8, {"--period", "1s"}},
                                                {"18-nul-padding.txt", 25, 6},
                                                {"19-thousands-space.csv", 25, 6},
                                                {"20-wattsup-logger.log", 88.5, 6}}) {
    database = std::string(known.file) + ".db";
    known.options.insert(known.options.begin(),
                         {"import", std::string(TEST_DATA "/field-cases/") + known.file, "--db", database});
    const Json results = json_of(known.options);
    EXPECT_NEAR(watts_of(results), known.watts, 0.01) << known.file;
    EXPECT_EQ(number(fmt::format("SELECT count(*) FROM readings WHERE channel = '{}'",
                                 results["channel"].get<std::string>())),
              known.readings)
        << known.file;
  }
}

TEST_F(ToolLogs, EachStretchBetweenLongPausesHasItsOwnWatts) {
  const Json results = json_of({"import", TEST_DATA "/field-cases/12-two-sessions.csv"});
  EXPECT_EQ(results["profile"].size(), 2);
  EXPECT_THAT(warning_codes(results), Not(testing::Contains("no_baseline")));
  EXPECT_EQ(watts_of(results, "all (part 1)"), 40);
  EXPECT_EQ(watts_of(results, "all (part 2)"), 60);

  const auto paused = [](const std::function<double(int)>& value_at, const std::string& heading) {
    return each_second(
        600,
        [&](int second) {
          return second <= 60 || second > 540 ? std::optional(value_at(second)) : std::nullopt;
        },
        heading);
  };
  // A part has no warm-up, so its busy start counts.
  const Json busy = import(paused([](int second) { return second <= 20 ? 110 : 50; }, "power_w"));
  EXPECT_NEAR(watts_of(busy, "all (part 1)"), 70, 1e-9);
  // A counter knows the energy of the pause, so its file stays whole.
  const auto joules_at = [](int second) { return second <= 60 ? 10 * second : 30 * second; };
  EXPECT_NEAR(watts_in(paused(joules_at, "energy_j")), (18'000 - 10) / 599.0, 1e-9);
}

TEST_F(ToolLogs, ASensorThatStartsLateIsMeasuredOverItsOwnTime) {
  const std::string log = "time_s,a_w,b_w\n" + repeated(20, [](int second) {
                            return fmt::format("{},5,{}\n", second, second > 10 ? "70" : "");
                          });
  EXPECT_EQ(watts_in(log, {"--channel", "b_w"}), 70);
}

TEST_F(ToolLogs, TroubleInAColumnMattersOnlyIfItIsUsed) {
  const std::string log =
      "time_s;wall_w;bmc_w;Fan [W];Fan [W];spare_w;volts (V);note\n"
      "1;50;4O;1;2;;1.234;a\n2;52;48;1;2;;5 A;b;c\n3;54;48;1;2;;ERR;d\n";
  const Json results = import(log, {"--channel", "wall_w"});
  EXPECT_EQ(watts_of(results), 52);
  EXPECT_THAT(warning_of(results, "file_caveat").value("text", ""), HasSubstr("bmc_w"));
  EXPECT_EQ(watts_in(log, {"--channel", "Fan [W] #2"}), 2);
  expect_log_refused(log, {"--channel", "bmc_w"}, {"line 2", "4O", "not a number"});
  expect_log_refused(log, {"--channel", "fan"}, {"2 columns are called", "#1"});
  expect_log_refused(log, {"--channel", "spare_w"}, {"has no values"});
}

TEST_F(ToolLogs, ADamagedColumnDoesNotMakeAnotherTheDefault) {
  expect_log_refused("time_s,wall_w,bmc_w\n1,5O,40\n2,5O,40\n", {}, {"several power channels"});
  expect_log_refused("time_s,draw,fan\n1,ERR,900\n2,50,900\n3,51,900\n", {}, {"line 2", "ERR", "--channel"});
}

TEST_F(ToolLogs, ALaterHeadingMayMoveColumnsAndChangeUnits) {
  EXPECT_EQ(watts_in("time,fan,power\ns,,W\n1,900,40\n2,900,40\nLogger restarted\n"
                     "time,power,load,fan\ns,mW\n3,60000,7,900\n4,60000,7,900\n"),
            50);
  expect_log_refused("time,power_w\n1,40\n2,40\nZeit,Leistung (kW)\n3,0.06\n", {}, {"line 4", "Zeit"});
}

TEST_F(ToolLogs, MessagesAreSkippedButRowsThatLostTheirTimeAreNot) {
  const Json results = import("time,power_w\n1,40\nmeter reconnected\n2,60\nAverage,99\n");
  EXPECT_EQ(watts_of(results), 50);
  EXPECT_THAT(warning_of(results, "file_caveat").value("text", ""),
              testing::AllOf(HasSubstr("2 lines"), HasSubstr("line 3")));
  expect_log_refused("time,power_w\n1,40\n,90\n3,40\n", {}, {"line 3", "no time"});
  expect_log_refused("time,power_w\n1,40\n2,40\n3;90\n", {}, {"line 4", "3;90"});
  expect_log_refused("time,power_w\n1,40\n2,40\n" + repeated(60, [](int /*row*/) { return ",90\n"; }), {},
                     {"line 4", "no time"});
  expect_log_refused("time,power_w\nSat Mar 14,40\nSat Mar 14,40\n", {},
                     {"line 2", "Sat Mar 14", "not a time"});
}

TEST_F(ToolLogs, NulPaddingEndsARow) {
  const std::string padding(100, '\0');
  EXPECT_EQ(watts_in("time,power_w," + padding + "1,180\n2,180\n3,1" + padding + "4,180\n" + padding), 180);
  EXPECT_EQ(watts_in(std::string("time,power_w\n1,40\0\n2,60\n", 24)), 50);
  const std::string far_in = "time,power_w,note\n" + repeated(600, [](int second) {
                               return fmt::format("{},45.5,{}\n", second, std::string(500, 'x'));
                             });
  expect_log_refused(far_in + "601,4" + '\0' + ".5\n", {}, {"line 602", "not a number"});
  expect_log_refused(std::string("t\0i\0m\0e\0", 8), {}, {"NUL bytes", "UTF-16"});
}

TEST_F(ToolLogs, MillisecondsMayBeAFieldOfTheirOwn) {
  EXPECT_EQ(watts_in("Date,CPU Power\n 2026- 3- 4  9: 0: 0. 999,5\n 2026- 3- 4  9: 0: 1. 99,5\n"
                     " 2026- 3- 4  9: 0: 1. 199,5\n"),
            5);
  EXPECT_NEAR(number("SELECT max(arrived_s) - min(arrived_s) FROM readings WHERE value = 5"), 0.2, 1e-5);
  EXPECT_EQ(import("Time,P1\n23:59:59:500,7\n23:59:59:750,7\n00:00:00:000,7\n")["meter"]["period_s"], 0.25);
}

TEST_F(ToolLogs, RowNumbersAreNotTakenForTimesWhereThereAreDates) {
  EXPECT_EQ(
      import("Sample,Stamp,power_w\n1,2026-03-14 09:00:00,5\n2,2026-03-14 09:00:10,7\n")["meter"]["period_s"],
      10);
}

TEST_F(ToolLogs, ColumnsMayBeSeparatedBySpaces) {
  const std::string powerstat =
      "Running for 3.0 seconds (3 samples at 1.0 second intervals).\n"
      "Power measurements will start in 0 seconds time.\n\n"
      "  Time    User  Idle  IRQ/s  Watts\n23:59:59   0.1  99.7    274   3.50 \n"
      "00:00:00   0.2  99.6    238   4.00 \n00:00:01   0.1  99.8    259   6.00 \n"
      "-------- ----- ----- ------ ------ \n Average   0.1  99.7  257.0   4.50 \n"
      "Summary:\nSystem:   4.50 Watts on average with standard deviation 1.08\n";
  EXPECT_EQ(watts_in(powerstat), 4.5);
  EXPECT_EQ(watts_in("# Date Time  \"Wall meter\" (kW) note\n2026-03-14 1:00:00 PM 0.25 all is well\n"
                     "2026-03-14 1:00:01 PM 250 W ok\n"),
            250);
  // Some of these rows are also what a radio receiver prints for a node with that number.
  EXPECT_EQ(watts_in("time p1 a b c v\n" +
                     repeated(40, [](int second) { return fmt::format("{0} {0}.5 0 0 0 230.1\n", second); })),
            21);
  expect_log_refused("time volts power_w\n1 230 40\n2 40\n3 230 40\n", {},
                     {"line 3", "2 cells", "3 columns"});
}

TEST_F(ToolLogs, ATableWithoutAHeadingIsNoCaptureThoughSomeRowsFitANode) {
  const auto table = [](char delimiter) {
    return repeated(40, [=](int second) {
      return fmt::format("{0}{1}{2}.5{1}0{1}0{1}0{1}230.1\n", second, delimiter, 40 + second % 2 * 20);
    });
  };
  EXPECT_EQ(watts_in(table(' '), {"--channel", "1"}), 50.5);
  EXPECT_EQ(watts_in(table(','), {"--channel", "1"}), 50.5);
}

TEST_F(ToolLogs, ALoggerThatSlowsDownAtAPhasesEdgeLeavesNoHole) {
  // The logger writes each second until 200 s and from 1,400 s, and every 200 s in between.
  const auto log_with = [](int copies) {
    return "time_s,power_w\n" + repeated(1600, [=](int second) {
             const bool is_slow = second > 200 && second <= 1400;
             const std::string row = fmt::format("{},{}\n", second, is_slow ? 80 : 40);
             return !is_slow || second % 200 == 0
                        ? repeated(is_slow ? copies : 1, [&](int) { return std::string(row); })
                        : "";
           });
  };
  const std::string phases = write("p.csv", "start_s,end_s,condition\n0,400,idle\n1200,1600,cpu\n");
  for (const int copies : {1, 2}) {
    const Json results = import(log_with(copies), {"--phases", phases, "--window", "1s", "--lag", "0s"});
    EXPECT_EQ(number("SELECT count(*) FROM gaps"), 0);
    EXPECT_NEAR(watts_of(results, "idle"), 60, 0.2) << results["warnings"];
    EXPECT_NEAR(watts_of(results, "cpu"), 60, 0.2) << results["warnings"];
  }
}

TEST_F(ToolLogs, JsonRecordsMayBeListedWrappedOrOnePerLine) {
  const std::string first = R"({"ts": 1, "meter": {"power_mw": 40000}, "note": "a \" ]"})";
  const std::string second = R"({"meter": {"power_mw": "60000"}, "ts": 2, "extra": NaN})";
  EXPECT_EQ(watts_in("[" + first + ",\n" + second + "]"), 50);
  EXPECT_EQ(watts_in(R"({"status": "ok", "data": [)" + first + "," + second + "]}"), 50);
  EXPECT_EQ(watts_in(first + "\n" + second + "\n{\"ts\": 3, \"meter\": {\"power_mw\": 6"), 50);
  // Records of nothing but numbers are timed by their own times, unlike a board's.
  EXPECT_EQ(import("{\"time\":0,\"P1\":5}\n{\"time\":7,\"P1\":5}\n")["meter"]["period_s"], 7);
  expect_log_refused("[" + first + ",\n{\"ts\": 2, \"meter\": oops}]", {},
                     {"line 2", "not valid JSON", "oops"});
  expect_log_refused(first + "\n{\"ts\": 2\n" + second + "\n", {}, {"line 2", "not valid JSON"});
  expect_log_refused(std::string(40, '['), {}, {"32 levels"});
  expect_log_refused(R"([{"when": 1, "watts": 5}])", {}, {"--time-column"});
}

TEST_F(ToolLogs, EachSensorsRowsMakeAChannelWithItsOwnUnit) {
  const std::string log =
      "time,host,sensor,value,unit\n" + repeated(6, [](int second) {
        return fmt::format("{0},a,input,0.1,kW\n{0},a,fan,900,RPM\n{0},b,input,20,W\n", second);
      });
  expect_log_refused(log, {}, {"several power channels", "input/a, input/b"});
  EXPECT_EQ(watts_in(log, {"--channel", "input/a+input/b"}), 120);
  EXPECT_EQ(watts_in(log, {"--sensor-column", "host,sensor", "--channel", "b/input"}), 20);
  EXPECT_EQ(watts_in("time,job,power_w\n1,x,5\n2,x,5\n3,x,5\n1,y,7\n2,y,7\n3,y,7\n", {"--channel", "y"}), 7);
  expect_log_refused(log, {"--sensor-column", "rack"}, {"no column \"rack\""});
  EXPECT_EQ(watts_in("time,mode,power_w\n" + repeated(8,
                                                      [](int second) {
                                                        return fmt::format(
                                                            "{},{}\n", second,
                                                            second % 2 == 0 ? "read,10" : "write,30");
                                                      }),
                     {"--sensor-column", "none"}),
            20);
}

TEST_F(ToolLogs, AHistoryOfSeveralEntitiesKeepsTheirGapsApart) {
  const std::string log =
      "entity_id,state,last_changed\n"
      "sensor.rig_power,100,2026-03-14T09:00:00Z\nsensor.rig_power,unavailable,2026-03-14T09:10:00Z\n"
      "sensor.rig_power,20,2026-03-14T09:15:00Z\nsensor.rig_power,21,2026-03-14T09:55:00Z\n"
      "sensor.plug_b,5,2026-03-14T09:00:00Z\nsensor.plug_b,15,2026-03-14T09:11:00Z\n"
      "sensor.plug_b,16,2026-03-14T09:55:00Z\n";
  EXPECT_NEAR(watts_in(log), (10 * 100 + 40 * 20) / 50.0, 1e-6);
  EXPECT_NEAR(watts_in(log, {"--channel", "sensor.plug_b"}), (11 * 5 + 44 * 15) / 55.0, 1e-6);
  expect_log_refused("time,outlet,power_w\n1,a,5\n2,a,5\n3,a,5\n1,b,7\n2,b,7\n3,b,7\n", {"--channel", "a+b"},
                     {"cannot be summed"});
}

TEST_F(ToolLogs, ASensorThatAppearsFarIntoTheFileIsNotAveragedIn) {
  const std::string name(500, 'a');
  const std::string log = "time,sensor,watts\n" +
                          repeated(600, [&](int second) { return fmt::format("{},{},5\n", second, name); }) +
                          "601,b,90\n602,b,90\n";
  expect_log_refused(log, {}, {"several sensors", "--sensor-column sensor"});
  EXPECT_EQ(watts_in(log, {"--sensor-column", "sensor", "--channel", "b"}), 90);
}

TEST_F(ToolLogs, RowsWithoutTimesNeedAPeriod) {
  for (const char* log :
       {"power_w,volts\n40,230\n60,230\n", "40\n60\n", "fan,power_w\n9,40\n9,60\n9,40\n9,60\n",
        "Bench 3\nload,power_w\n7,40\n3,60\n9,50\nAverage,99\n"}) {
    expect_log_refused(log, {}, {"--period", "--time-column"});
    EXPECT_EQ(watts_in(log, {"--period", "2s"}), 50) << log;
  }
  const std::string gpus =
      "index, power.draw [W]\n" + repeated(4, [](int /*query*/) { return "0, 30.00 W\n1, 70.00 W\n"; });
  const Json results = import(gpus, {"--period", "5s", "--channel", "gpu1/power.draw"});
  EXPECT_EQ(watts_of(results), 70);
  EXPECT_EQ(results["meter"]["period_s"], 5);
  expect_log_refused("time,power_w\n1,40\n2,60\n", {"--period", "2s"}, {"leave out --period"});
}

TEST_F(ToolLogs, TegrastatsGivesEachRailsPresentPower) {
  const std::string old = repeated(4, [](int row) {
    return fmt::format("RAM 9/70MB (lfb 3x4MB) CPU [0%@20,off] GPU@41.5C POM_5V_IN {}/9999 POM_5V_GPU 0/0\n",
                       1000 * row);
  });
  expect_log_refused(old, {}, {"--period"});
  EXPECT_EQ(watts_in(old, {"--period", "1s", "--channel", "POM_5V_IN"}), 2.5);
  EXPECT_EQ(import("03-04-2026 09:00:00 RAM 9/70MB CPU [5%@700] VDD_IN 4000mW/1mW\n"
                   "03-04-2026 09:00:01 RAM 9/70MB CPU [5%@700] VDD_IN 4000mW/1mW\n")["started"],
            "2026-03-04T09:00:00Z");
}

TEST_F(ToolLogs, TurbostatGivesItsSummaryRows) {
  const std::string by_cpu = "turbostat version 1, by its authors\nRAPL: 9 sec. Joule Range, at 15 Watts\n" +
                             repeated(3, [](int second) {
                               return fmt::format(
                                   "Time_Of_Day_Seconds\tCore\tCPU\tPkgWatt\n177000000{0}.5\t-\t-\t30.00\n"
                                   "177000000{0}.4\t0\t0\t20.00\n177000000{0}.4\t0\t1\n"
                                   "177000000{0}.5\t0\t2\t10.00\n",
                                   second);
                             });
  EXPECT_EQ(watts_in(by_cpu), 30);
  EXPECT_EQ(
      watts_in(repeated(3, [](int /*row*/) { return "PkgWatt\n31.00\n20.00\n11.00\n"; }), {"--period", "5s"}),
      31);
  const std::string summaries =
      repeated(2, [](int /*block*/) { return "CoreTmp\tPkgWatt\n60\t6.00\n61\t8.00\n"; });
  expect_log_refused(summaries, {}, {"--period"});
  EXPECT_EQ(watts_in(summaries, {"--period", "5s"}), 7);
}

TEST_F(ToolLogs, PowermetricsGivesEachLineOfPower) {
  const std::string log =
      "Machine model: Example\nBoot time: Sat Mar 14 08:00:00 2026\n" + repeated(3, [](int second) {
        return fmt::format(
            "\n*** Sampled system activity (Sat Mar 14 10:00:0{0} 2026 +0100) (1003.2ms elapsed) ***\n"
            "CPU 0 frequency: 972 MHz\nCPU Power: {0}000 mW\nGPU Power: 500 mW\n",
            second);
      });
  const Json results = import(log, {"--channel", "CPU Power+GPU Power"});
  EXPECT_NEAR(watts_of(results), 2.5, 1e-5);
  EXPECT_NEAR(results["meter"]["period_s"], 1.0032, 1e-5);
  EXPECT_EQ(results["started"], "2026-03-14T09:00:01Z");
}

TEST_F(ToolLogs, AWattsUpMetersOwnRecordsAreInTenthsOfAWatt) {
  EXPECT_NEAR(
      watts_in("#d,-,4,885,2301,410,7;\r\n#d,-,4,8\r\n#d,-,4,885,2300,409,8;\r\n", {"--period", "1s"}), 88.5,
      1e-9);
  EXPECT_EQ(rows("SELECT arrived_s FROM readings WHERE channel = 'Power (W)' ORDER BY 1"),
            Json::parse("[[1], [3]]"));
}

}  // namespace
}  // namespace wattbench::test
