#include <fmt/core.h>

#include <regex>

#include "base/text/text.hpp"
#include "tests/support/sandbox.hpp"
#include "tests/support/warnings.hpp"

namespace wattbench::test {
namespace {

class Import : public Sandbox {
 protected:
  [[nodiscard]] Json import_h200(const std::string& name) const {
    const std::string folder = TEST_DATA "/h200-" + name;
    return json_of({"import", folder + "/readings.csv", "--phases", folder + "/phases.csv", "--channel",
                    "average_w", "--window", "1s", "--lag", "30ms"});
  }

  /// Ten seconds at 40.5 W, then ten at 70.25 W, with each row made by `row(second, watts)`.
  static std::string table(const std::function<std::string(int, double)>& row) {
    std::string text;
    for (int second = 0; second <= 20; ++second) {
      text += row(second, second <= 10 ? 40.5 : 70.25);
    }
    return text;
  }

  void expect_clean_result(const std::string& readings_text, const std::string& phases_text) const {
    const Json profile = json_of(
        {"import", write("r.csv", readings_text), "--phases", write("p.csv", phases_text)})["profile"];
    EXPECT_NEAR(row_of(profile, "idle")["watts"], 40.5, 1e-9) << readings_text;
    EXPECT_NEAR(row_of(profile, "cpu")["rise_w"], 29.75, 1e-9) << readings_text << phases_text;
  }

  void expect_refused(const std::string& readings_text, const std::string& phases_text,
                      const Words& texts) const {
    expect_refusal({"import", write("r.csv", readings_text), "--phases", write("p.csv", phases_text)}, texts);
  }

  const std::string readings =
      "time_s,power_w\n" + table([](int s, double w) { return fmt::format("{},{}\n", s, w); });
  const std::string phases = "start_s,end_s,condition,block\n0,10,idle,1\n10,20,cpu,1\n";
};

std::string replaced(const std::string& text, const char* pattern, const char* by) {
  return std::regex_replace(text, std::regex(pattern), by);
}

TEST_F(Import, TheDitheredH200RecordingIsAdditive) {
  const Json results = import_h200("dithered");
  EXPECT_NEAR(row_of(results["profile"], "idle")["watts"], 120, 1);
  EXPECT_GT(row_of(results["profile"], "idle")["whole_phase_w"], 130);
  EXPECT_EQ(results["blocks"], 8);
  EXPECT_EQ(results["profile"].size(), 4);
  EXPECT_EQ(results["superposition"][0]["verdict"], "additive");
  EXPECT_NEAR(results["superposition"][0]["interaction_w"], -2.9, 0.1);
  EXPECT_NEAR(results["superposition"][0]["margin_w"], 18.6, 0.1);
  EXPECT_EQ(json_of({"results"}), results);
}

TEST_F(Import, WithNoHintTheH200sWindowsAreFittedFromItsPhases) {
  const std::string folder = TEST_DATA "/h200-dithered";
  const Json average = json_of(
      {"import", folder + "/readings.csv", "--phases", folder + "/phases.csv", "--channel", "average_w"});
  EXPECT_NEAR(average["meter"]["window_s"], 1, 0.05);
  EXPECT_EQ(warning_of(average, "timing_fitted")["window_s"], average["meter"]["window_s"]);
  const Json instant = json_of({"results", "--channel", "instant_w"});
  EXPECT_LT(instant["meter"]["window_s"], 0.05);
  for (const Json& results : {average, instant}) {
    EXPECT_EQ(results["meter"]["timing_from"], "fitted");
  }
  EXPECT_EQ(average["superposition"][0]["verdict"], "additive");
}

TEST_F(Import, ThePeriodicH200RecordingIsInconclusive) {
  EXPECT_EQ(import_h200("periodic")["superposition"][0]["verdict"], "inconclusive");
}

TEST_F(Import, TheViewsAgreeWithTheResultsAndWithEachOther) {
  const Json results = import_h200("dithered");
  EXPECT_EQ(number("SELECT count(*) FROM readings WHERE channel = 'average_w'"),
            std::ranges::count(read_text(TEST_DATA "/h200-dithered/readings.csv").value(), '\n') - 1);
  EXPECT_EQ(rows(R"(SELECT count(*), max(abs(r.watts - p.watts)) < 1e-9, min(n = readings_used)
                    FROM (SELECT phase_id, avg(value) AS watts, count(*) AS n FROM readings WHERE channel = 'average_w' GROUP BY 1) r
                    JOIN phase_power p USING (phase_id) WHERE block IS NOT NULL)"),
            Json::parse("[[32, 1, 1]]"));
  const Json idle = row_of(results["profile"], "idle");
  EXPECT_EQ(rows("SELECT watts, low_w, high_w FROM profile WHERE condition = 'idle'")[0],
            Json::array({idle["watts"], idle["interval_w"][0], idle["interval_w"][1]}));
  EXPECT_EQ(rows("SELECT campaign, channel, simulated, verdict FROM superposition"),
            Json::parse(R"([[1, "average_w", 0, "additive"]])"));
}

TEST_F(Import, ASecondLookChangesNothingStored) {
  const Json first = import_h200("dithered");
  EXPECT_EQ(json_of({"results", "--margin", "1W"})["superposition"][0]["verdict"], "inconclusive");
  EXPECT_EQ(json_of({"results", "--channel", "instant_w", "--window", "30ms"})["meter"]["window_s"], 0.03);
  EXPECT_EQ(json_of({"results", "1"}), first);
  expect_refusal({"results", "2"}, {"no campaign 2"});
}

TEST_F(Import, OneBlockHasNoIntervalsAndGuessedTimingIsWarnedOf) {
  const Json results = json_of({"import", write("r.csv", readings), "--phases", write("p.csv", phases)});
  EXPECT_TRUE(results["profile"][0]["interval_w"].is_null());
  EXPECT_EQ(results["meter"]["window_s"], 1);
  EXPECT_THAT(warning_codes(results), testing::Contains("timing_assumed"));
}

TEST_F(Import, FilesAsPeopleSaveThemGiveTheSameResult) {
  expect_clean_result(readings, phases);
  expect_clean_result("\xEF\xBB\xBF" + replaced(readings, "\n", "\r\n"),
                      "\xEF\xBB\xBF" + replaced(phases, "\n", "\r"));
  expect_clean_result(replaced(replaced(readings, ",", ";"), "\\.", ","), replaced(phases, ",", ";"));
  expect_clean_result("Bench log, run 3\n\n" + replaced(readings, ",", "\t") + "\t\n\n",
                      "Phases\n\n" + replaced(phases, ",", " , "));
  expect_clean_result(replaced(readings, "([^,\n]+)", "\"$1\""),
                      "Block,Condition,End (s),Start (s)\n1.0,Idle,10,0\n1,cpu,20,10\n");
  expect_clean_result(",Time (ms),note,Power (kW) total\n" + table([](int s, double w) {
                        return fmt::format("{},{},ok,{}\n", s, s * 1000, w / 1000);
                      }),
                      phases);
  expect_clean_result(
      "time,meter\ns,mW\n" + table([](int s, double w) { return fmt::format("{},{}\n", s, w * 1000); }),
      phases);
  expect_clean_result(table([](int s, double w) { return fmt::format("{} s,{} W\n", s, w); }), phases);
  expect_clean_result("timestamp,P1\n" + table([](int s, double w) {
                        return fmt::format("2026-01-01T01:00:{:02}+01:00,{}\n", s, w);
                      }),
                      "start_s,end_s,condition\n1767225600,1767225610,idle\n1767225610,1767225620,cpu\n");
}

TEST_F(Import, WhatIsAmbiguousOrDamagedIsNamedAndNothingIsKept) {
  expect_clean_result(readings, phases);
  const Json before =
      rows("SELECT (SELECT count(*) FROM readings), (SELECT count(*) FROM phases), count(*) FROM campaigns");
  expect_refused(readings + "21,4O.5\n", phases, {"r.csv line 23", "4O.5"});
  expect_refused(replaced(readings, "\\.", ","), phases, {"line 2", "decimal commas"});
  expect_refused("time;P1\n0;1.234\n1;1.250\n", phases, {"line 2", "--decimal"});
  expect_refused("time,P1\n01/02/2026 10:00:00,4\n", phases, {"line 2", "ISO 8601"});
  expect_refused("time,P1\n2026-01-01 10:00:00,4\n2026-01-01 10:00:01,4\n", phases, {"no zone"});
  expect_refused("Firmware;2.1\ntime;P1\n0;61,250\n1;61,250\n", phases, {"--decimal"});
  expect_refused("time,P1,P2\n0,1,2\n1,1,2\n", phases, {"--channel", "P1, P2"});
  expect_refused("time,P1,p1\n0,1,2\n", phases, {"--channel", "P1 #1, p1 #2"});
  expect_refused(std::string("\xFF\xFEt\0i\0", 6), phases, {"UTF-8"});
  expect_refused(readings + readings, phases, {"line 24", "turns back"});
  expect_refused(replaced(readings, "power_w", "Power (BTU/h)"), phases,
                 {"no channel is known to hold watts"});
  expect_refused(replaced(readings, "time_s", "Time (ticks)"), phases, {"line 2", "(ms)"});
  expect_refused("", phases, {"no readings"});
  expect_refused("time,state\n0,#DIV/0!\n1,40\n", phases, {"not a number", "#DIV/0!", "line 2"});
  expect_refused(replaced(readings, ",[0-9.]+", ",0"), phases, {"line splitter", "Never open a mains lead"});
  expect_refused(readings, "from,to\n0,10\n", {"start_s,end_s,condition,block"});
  expect_refused(readings, phases + "15,25,disk,1\n", {"p.csv line 4", "overlaps"});
  expect_refused(readings, phases + "#REF!,25,disk,1\n", {"p.csv line 4", "#REF!"});
  expect_refused(readings, phases + "30,25,disk,1\n", {"p.csv line 4"});
  expect_refused(readings, "start_s,end_s,condition\n500,600,idle\n", {"same zero"});
  expect_refusal({"import", "absent.csv"}, {"absent.csv"});
  EXPECT_EQ(
      rows("SELECT (SELECT count(*) FROM readings), (SELECT count(*) FROM phases), count(*) FROM campaigns"),
      before);
}

TEST_F(Import, AHoleIsAGapAndItsPhaseGivesNoFigure) {
  const Json results = json_of(
      {"import", write("r.csv", replaced(readings, "\n1[2-7],.*", "")), "--phases", write("p.csv", phases)});
  EXPECT_EQ(results["profile"].size(), 1);
  EXPECT_EQ(warning_of(results, "phase_not_recorded")["reason"], "the meter was silent for 7 s");
  EXPECT_EQ(rows("SELECT start_s, end_s FROM gaps"), Json::parse("[[11, 18]]"));
}

TEST_F(Import, AConditionMisspeltInOneBlockIsWarnedOf) {
  const auto misspelt =
      write("p.csv", "start_s,end_s,condition,block\n0,5,idle,1\n5,10,idle.,2\n10,15,cpu,1\n15,20,cpu,2\n");
  EXPECT_THAT(warning_codes(json_of({"import", write("r.csv", readings), "--phases", misspelt})),
              testing::Contains("incomplete_blocks"));
}

TEST_F(Import, APhaseAtZeroGivesNoFigure) {
  const Json results = json_of(
      {"import", write("r.csv", replaced(readings, "70.25", "0")), "--phases", write("p.csv", phases)});
  EXPECT_EQ(results["profile"].size(), 1);
  EXPECT_EQ(warning_of(results, "phase_failed")["reason"], "the channel read zero throughout");
}

TEST_F(Import, AReadingBelongsToItsBlocksPhaseBeforeALabelOverIt) {
  json_of({"import", write("r.csv", readings), "--phases", write("p.csv", phases + "5,15,label,\n")});
  EXPECT_EQ(rows("SELECT phase_id, count(*) FROM readings WHERE phase_id IS NOT NULL GROUP BY 1"),
            Json::parse("[[1, 10], [2, 10]]"));
}

TEST_F(Import, TwoSuppliesAreSummed) {
  const auto file = write("r.csv", "time,P4,P5\n" + table([](int s, double w) {
                                     return fmt::format("{},{},{}\n", s, w, s == 5 ? "" : "100");
                                   }));
  EXPECT_EQ(json_of({"import", file, "--phases", write("p.csv", phases), "--channel",
                     "P4+P5"})["profile"][0]["watts"],
            140.5);
}

TEST_F(Import, ALateMetersTimingIsFittedDespiteAStandbySupplyAndAnEarlyPhase) {
  std::string text = "time_s,P4,P5\n";
  std::string marks = "start_s,end_s,condition,block\n-90,-60,setup,\n";
  for (int second = 1; second <= 125; ++second) {
    const bool was_busy = second > 2 && second <= 122 && (second - 3) / 10 % 2 == 1;
    text += fmt::format("{},{:.2f},5\n", second, (was_busy ? 100 : 40) + 0.01 * (second * 7 % 5));
  }
  for (int phase = 0; phase < 12; ++phase) {
    marks += fmt::format("{},{},{},{}\n", 10 * phase, 10 * phase + 10, phase % 2 == 0 ? "idle" : "cpu",
                         phase / 2 + 1);
  }
  const Json results =
      json_of({"import", write("r.csv", text), "--phases", write("p.csv", marks), "--channel", "P4+P5"});
  EXPECT_EQ(results["meter"]["timing_from"], "fitted") << results["warnings"];
  EXPECT_NEAR(row_of(results["profile"], "cpu")["rise_w"], 60, 0.1);
}

TEST_F(Import, RowsOfSeveralMetersAreNotAveragedAsOne) {
  const auto two_meters = [](const char* first, const char* second, double apart_s) {
    return "time,outlet,power_w\n" + table([&](int s, double w) {
             return fmt::format("{},{},{}\n{},{},20\n", s, first, w, s + apart_s, second);
           });
  };
  const auto expect_kept_apart = [&](const std::string& text, const std::string& first,
                                     const std::string& second) {
    expect_refused(text, phases, {"--channel", first + ", " + second});
    const Json results = json_of({"import", "r.csv", "--phases", "p.csv", "--channel", first});
    EXPECT_NEAR(row_of(results["profile"], "cpu")["watts"], 70.25, 1e-9) << text;
  };
  expect_kept_apart(two_meters("server", "switch", 0), "server", "switch");
  expect_kept_apart(two_meters("server", "switch", 0.01), "server", "switch");
  expect_kept_apart(two_meters("0", "1", 0.01), "outlet0", "outlet1");
  expect_kept_apart(replaced(two_meters("0", "1", 0), "outlet", "rack"), "rack0", "rack1");
  expect_clean_result("time,job,id,power_w\n" + table([](int s, double w) {
                        return fmt::format("{0},job{1},row{0},{2}\n", s, s / 3 % 2, w);
                      }),
                      phases);
}

TEST_F(Import, AChosenColumnOfUnknownUnitIsWarnedOf) {
  const auto file = write(
      "r.csv", "time,draw,fan\n" + table([](int s, double w) { return fmt::format("{},{},7\n", s, w); }));
  EXPECT_THAT(warning_codes(json_of({"import", file, "--channel", "draw"})),
              testing::Contains("unit_assumed"));
}

TEST_F(Import, ASimulatedMarkIsKeptHoweverItIsWritten) {
  int offset_w = 0;
  for (const auto& [cell, is_simulated] :
       {std::pair{"1", true}, {"True", true}, {"yes", true}, {"0", false}, {"FALSE", false}}) {
    const std::string ending = fmt::format(",{}\n", cell);
    const auto file = write("r.csv", "time,power_w,Simulated\n" + table([&](int s, double w) {
                                       return fmt::format("{},{}{}", s, w + offset_w, ending);
                                     }));
    EXPECT_EQ(json_of({"import", file})["simulated"], is_simulated) << cell;
    ++offset_w;
  }
}

TEST_F(Import, NamesStayText) {
  const std::string name = "x'); DROP TABLE frames;--\x1b[2J";
  const Outcome outcome =
      run({"import", write("r.csv", readings), "--phases", write("p.csv", phases + "2,8," + name + ",\n"),
           "--label", name, "--host", name});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out + outcome.err + run({"list"}).out, Not(HasSubstr("\x1b")));
  EXPECT_EQ(rows("SELECT condition FROM phase_power WHERE block IS NULL")[0][0], name);
  EXPECT_EQ(json_of({"list"})["campaigns"][0]["label"], name);
}

}  // namespace
}  // namespace wattbench::test
