// The logs of other programs. Apart from the shared MLPerf traces, the numbers are made up.
#include <fmt/core.h>

#include <regex>

#include "base/text/text.hpp"
#include "tests/support/sandbox.hpp"
#include "tests/support/warnings.hpp"

namespace wattbench::test {
namespace {

class Formats : public Sandbox {
 protected:
  static std::string lines(int count, const std::function<std::string(int)>& line) {
    std::string text;
    for (int index = 0; index < count; ++index) {
      text += line(index) + "\n";
    }
    return text;
  }

  [[nodiscard]] Json import(const std::string& text, const Words& more = {}) const {
    Words line{"import", write("log.txt", text)};
    line.insert(line.end(), more.begin(), more.end());
    return json_of(line);
  }

  static std::string mark(const std::string& key, int second) {
    return fmt::format(R"(:::MLLOG {{"key": "{}", "value": "03-04-2026 10:00:{:02}.500", "metadata": {{}}}})",
                       key, second) +
           "\n";
  }

  const std::string ptdaemon = lines(60, [](int second) {
    const char* watts = second < 10 ? "50.0" : "80.5";
    return fmt::format(
        "Time,03-04-2026 "
        "10:00:{:02}.000,Watts,{},Volts,-1.000000,Amps,-1.000000,PF,-1.000000,Mark,Watts,Ch1,Watts,30.25,"
        "Volts,230.1,Ch2,Watts,0.0,Volts,0.0",
        second, second >= 20 && second < 23 ? "-1.000000" : watts);
  });
};

TEST_F(Formats, TheMlperfTracesGiveTheirPublishedWatts) {
  for (const auto& [name, published_w] : std::map<std::string, double>{
           {"dell-xr12", 293.022443}, {"krai-r282", 438.985284}, {"qualcomm-aedk", 22.733176}}) {
    const std::filesystem::path trace = SHARED_DATA "/mlperf-" + name + "/run_1";
    if (!std::filesystem::exists(trace)) {
      GTEST_SKIP() << trace << " is absent";
    }
    const Json results =
        json_of({"import", trace / "spl.txt", "--phases", trace / "mlperf_log_detail.excerpt.txt"});
    EXPECT_NEAR(results["profile"][0]["whole_phase_w"], published_w, 1e-5) << name;
  }
}

TEST_F(Formats, OneMlperfServerSettlesAndAnotherNeverDoes) {
  if (!std::filesystem::exists(SHARED_DATA "/mlperf-dell-xr12")) {
    GTEST_SKIP() << "the shared traces are absent";
  }
  const auto run_of = [&](const std::string& trace) {
    const std::string path = SHARED_DATA "/mlperf-" + trace;
    return json_of(
        {"import", path + "/spl.txt", "--phases", path + "/mlperf_log_detail.excerpt.txt"})["profile"][0];
  };
  for (const std::string part : {"/run_1", "/ranging"}) {
    EXPECT_NEAR(run_of("dell-xr12" + part)["watts"], 296, 0.5);
    EXPECT_EQ(run_of("dell-xr12" + part)["settled"], true);
    EXPECT_EQ(run_of("krai-r282" + part)["settled"], false);
  }
  EXPECT_THAT(run({"results"}).out, HasSubstr("never settled"));
}

TEST_F(Formats, PtdaemonsPlaceholdersAreCountedAndLeftOut) {
  const std::string marks =
      write("detail.txt", ":::MLLOG {\"key\": \"other\"}\n" + mark("power_begin", 9) + mark("power_end", 58));
  const Json results = import(ptdaemon + "Time,03-04-2026 10:01:00.000,Watts,8", {"--phases", marks});
  EXPECT_EQ(results["channel"], "Watts");
  EXPECT_EQ(results["started"], "2026-03-04T10:00:00Z");
  EXPECT_EQ(results["profile"][0]["whole_phase_w"], 80.5);
  EXPECT_THAT(results["warnings"].dump(), testing::AllOf(HasSubstr("3 of Watts"), HasSubstr("60 of Volts")));
  EXPECT_THAT(warning_codes(results), testing::Contains("readings_missing"));
  EXPECT_EQ(number("SELECT count(*) FROM readings WHERE value < 0 OR value = 8"), 0);
  EXPECT_EQ(json_of({"results", "--channel", "Ch1.Watts"})["profile"][0]["watts"], 30.25);
  expect_refusal({"results", "--channel", "Ch1.Watts+Watts"}, {"twice"});
  expect_refusal({"import", "log.txt", "--phases", write("cut.txt", mark("power_begin", 9))},
                 {"no power_end"});
  expect_refusal({"import", "log.txt", "--phases", write("cut.txt", mark("power_end", 9))}, {"line 1"});
}

TEST_F(Formats, NvidiaSmiKeepsItsGpusApart) {
  const std::string one =
      "name, timestamp, power.draw [W], power.limit [W], pstate\n" + lines(9, [](int second) {
        return fmt::format("Card, 2026/03/04 10:00:0{}.250, {}, 700.00 W, P0", second,
                           second == 4 ? "[N/A]" : "120.50 W");
      });
  const Json results = import(one);
  EXPECT_EQ(results["channel"], "power.draw [W]");
  EXPECT_EQ(results["profile"][0]["watts"], 120.5);
  EXPECT_THAT(results["meter"]["covers"], HasSubstr("GPU card only"));
  EXPECT_EQ(import(one.substr(0, one.size() - 1))["profile"], results["profile"]);

  const std::string two = "timestamp, index, power.draw [W]\n" + lines(18, [](int row) {
                            return fmt::format("2026/03/04 10:00:0{}.25{}, {}, {}", row / 2, row % 2, row % 2,
                                               row % 2 == 0 ? "120.50" : "75.25");
                          });
  expect_refusal({"import", write("two.csv", two)},
                 {"--channel", "gpu0/power.draw [W], gpu1/power.draw [W]"});
  EXPECT_EQ(import(two, {"--channel", "gpu0/power.draw+GPU1/power.draw"})["profile"][0]["watts"], 195.75);
  expect_refusal({"import", write("two.csv", std::regex_replace(two, std::regex(" (index|[01]),"), ""))},
                 {"several GPUs", "index"});
  expect_refusal({"import", write("two.csv", "index, power.draw [W]\n0, 5 W\n")}, {"timestamp"});
}

TEST_F(Formats, DatesAreReadWhereTheirOrderIsCertainOrGiven) {
  const auto feed = [](const std::string& day) {
    return lines(
        5, [&](int row) { return fmt::format("{} 10:00:{}0,{}", day, row, row == 2 ? "null" : "64.00"); });
  };
  expect_refusal({"import", write("feed.csv", feed("03/04/2026"))}, {"line 1", "--dates day-first"});
  EXPECT_EQ(import(feed("03/04/2026"), {"--dates", "day-first"})["started"], "2026-04-03T10:00:00Z");
  EXPECT_EQ(import(feed("03/04/2026"), {"--dates", "month-first", "--zone", "+01:00"})["started"],
            "2026-03-04T09:00:00Z");
  EXPECT_EQ(import(feed("23/04/2026"))["started"], "2026-04-23T10:00:00Z");
  EXPECT_EQ(import(feed("05.04.2026"))["started"], "2026-04-05T10:00:00Z");
  EXPECT_EQ(
      import("Date;Time;Power (W)\n" +
             lines(3, [](int row) { return fmt::format("4/24/2026;1:00:0{} PM;64,5", row); }))["started"],
      "2026-04-24T13:00:00Z");

  const std::string table =
      "Run,Uhrzeit (ms),Power (W)\n" + lines(3, [](int row) { return fmt::format("7,{}000,64", row); });
  EXPECT_EQ(import(table, {"--time-column", "uhrzeit", "--channel", "POWER"})["meter"]["period_s"], 1);
  expect_refusal({"import", "log.txt", "--time-column", "when"}, {"Run, Uhrzeit (ms)"});
}

TEST_F(Formats, ASerialCaptureIsTimedByItsCountsOrItsStamps) {
  const auto report = [](int count) {
    return fmt::format("MSG:{},V1:229.84,P1:{},pulse:0\r", count, count <= 11 ? 40 : 70);
  };
  const std::string bare = "9,pulse:0\r\n" + lines(21, [&](int row) {
                             return row == 5 ? std::string("MSG:6,V\0\377", 9) : report(row + 1);
                           });
  const std::string phases = write("p.csv", "start_s,end_s,condition\n0,20,idle\n20,40,cpu\n");
  expect_refusal({"import", write("c.txt", bare), "--phases", phases}, {"--period"});
  EXPECT_EQ(row_of(import(bare, {"--phases", phases, "--period", "2s"})["profile"], "cpu")["rise_w"], 30);
  EXPECT_EQ(row_of(import("datalog = 2.00\r\n" + bare, {"--phases", phases})["profile"], "cpu")["rise_w"],
            30);
  expect_refusal({"import", write("c.txt", bare + bare), "--phases", phases, "--period", "2s"}, {"restarts"});
  EXPECT_EQ(import(report(1) + "\n")["profile"][0]["watts"], 40);

  const Json stamped = import(lines(
      21, [&](int row) { return fmt::format("[2026-03-04 10:00:{:02}.5] {}", 2 * row, report(row + 1)); }));
  EXPECT_EQ(stamped["meter"]["period_s"], 2);
  EXPECT_EQ(stamped["started"], "2026-03-04T10:00:00Z");

  const std::string radio = lines(6, [](int row) {
    return fmt::format("177000000{} OK {} {} 0 0 0 0 0 0 0 200 89 (-40)", row, 6 + 24 * (row % 2),
                       61 + row % 2);
  });
  expect_refusal({"import", write("c.txt", radio)}, {"--decode node="});
  EXPECT_EQ(import(radio, {"--decode", "node=6", "--channel", "power1"})["profile"][0]["watts"], 61);
}

TEST_F(Formats, ImportingTwiceDoublesNothing) {
  const Json first = import(ptdaemon);
  const Json counts =
      rows("SELECT count(*), (SELECT count(*) FROM phases), (SELECT count(*) FROM gaps) FROM readings");
  const Outcome again =
      run({"import", write("renamed.csv", std::regex_replace(ptdaemon, std::regex("\n"), "\r\n")), "--json"});
  EXPECT_EQ(again.json(), first);
  EXPECT_THAT(again.err, HasSubstr("imported before"));
  EXPECT_EQ(rows("SELECT count(*), (SELECT count(*) FROM phases), (SELECT count(*) FROM gaps) FROM readings"),
            counts);

  EXPECT_EQ(import(ptdaemon, {"--window", "3s"})["campaign"], 2);
  EXPECT_EQ(number("SELECT count(*) FROM readings"), counts[0][0]);
  EXPECT_EQ(json_of({"results", "1"}), first);
}

}  // namespace
}  // namespace wattbench::test
