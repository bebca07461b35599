// Readings that cannot be true are left out, counted and kept. Unusual readings that can be true still count.
#include <random>

#include "tests/support/import_rig.hpp"
#include "tests/support/warnings.hpp"

namespace wattbench::test {
namespace {

class BadReadings : public ImportRig {
 protected:
  double noise_w() { return std::normal_distribution<double>()(random_); }

  static bool is_loaded(int second, int phase_s) { return (second - 1) / phase_s % 2 == 1; }

 private:
  std::seed_seq seed_{18};
  std::mt19937 random_{seed_};
};

TEST_F(BadReadings, ThePhasesOfAFrozenMeterFail) {
  for (const int phase_s : {5, 30}) {
    database = fmt::format("{}.db", phase_s);
    double watts = 0;
    const auto log = each_second(24 * phase_s, [&](int second) {
      return watts = second <= 16 * phase_s ? (is_loaded(second, phase_s) ? 90 : 50) + noise_w() : watts;
    });
    const Json results = import(log, {"--phases", alternating_phases(24, phase_s), "--db", database});
    EXPECT_NEAR(watts_of(results, "idle"), 50, 0.5);
    EXPECT_NEAR(watts_of(results, "cpu"), 90, 0.5);
    EXPECT_EQ(row_of(results["profile"], "idle")["runs"], 8);
    EXPECT_THAT(warning_codes(results), testing::Contains("phase_failed").Times(8));
    EXPECT_EQ(warning_of(results, "phase_failed")["reason"], "the meter was frozen on one value");
    EXPECT_NEAR(number("SELECT count(*) FROM left_out_readings WHERE reason LIKE '%frozen%'"), 8 * phase_s,
                8);
  }
}

TEST_F(BadReadings, ASmallBoardThatIsTrulySteadyKeepsEveryPhase) {
  // At rest it sits on one step of its meter, and under load it moves among a few.
  const auto log = each_second(
      24 * 30, [&](int second) { return is_loaded(second, 30) ? 5.2 + std::round(noise_w()) / 10 : 2.7; });
  const Json results = import(log, {"--phases", alternating_phases(24, 30)});
  EXPECT_NEAR(watts_of(results, "idle"), 2.7, 1e-9);
  EXPECT_EQ(row_of(results["profile"], "idle")["runs"], 12);
  EXPECT_EQ(row_of(results["profile"], "cpu")["runs"], 12);
  EXPECT_EQ(number("SELECT count(*) FROM left_out_readings"), 0);
}

TEST_F(BadReadings, AnImpossibleSpikeIsLeftOutAndARealOneCounts) {
  const auto with_spike = [](double spike_w) {
    return each_second(60, [spike_w](int second) { return second == 30 ? spike_w : 50; });
  };
  const Json results = import(with_spike(65535));
  EXPECT_EQ(watts_of(results), 50);
  EXPECT_EQ(results["profile"][0]["whole_phase_w"], 50);
  EXPECT_EQ(warning_of(results, "readings_left_out")["reading_count"], 1);
  EXPECT_EQ(rows("SELECT arrived_s, value, reason FROM left_out_readings"),
            Json::parse(R"([[30, 65535, "the value is an impossible spike"]])"));
  EXPECT_EQ(watts_of(import(with_spike(-9999))), 50);
  EXPECT_NEAR(watts_of(import(with_spike(650))), 60, 1e-9);
}

TEST_F(BadReadings, AMomentAtZeroIsLeftOutAndALoadThatSwitchesOffCounts) {
  EXPECT_EQ(watts_of(import(each_second(60, [](int second) { return second == 30 ? 0 : 50; }))), 50);
  EXPECT_EQ(watts_of(import(each_second(60, [](int second) { return second % 2 == 0 ? 0 : 50; }))), 25);
  EXPECT_EQ(
      watts_of(import(each_second(60, [](int second) { return second > 15 && second <= 45 ? 0 : 50; }))), 25);
}

TEST_F(BadReadings, ALastNumberThatWasCutIsLeftOutAndAWholeOneCounts) {
  const std::string log = "time_s,power_w\n1,180\n2,181\n3,179\n4,";
  const Json cut = import(log + "18");
  EXPECT_EQ(watts_of(cut), 180);
  EXPECT_EQ(warning_of(cut, "readings_left_out")["reading_count"], 1);
  EXPECT_EQ(rows("SELECT value FROM left_out_readings"), Json::parse("[[18]]"));
  EXPECT_EQ(watts_of(import(log + "184")), 181);
  EXPECT_EQ(watts_of(import(log + "20\n")), 140);
}

TEST_F(BadReadings, DamagedPtdaemonLinesAreCounted) {
  const auto damaged_from = [](int first_damaged) {
    std::string text;
    for (int second = 0; second < 59; ++second) {
      text += fmt::format("Time,03-04-2026 10:00:{:02}.000,{},{},Volts,230.0,Amps,1.0,PF,0.9,Mark,run\n",
                          second, second >= first_damaged ? "Wat#s" : "Watts", second < 30 ? 100 : 300);
    }
    return text;
  };
  expect_refusal({"import", write("spl.txt", damaged_from(30))}, {"29 of the 59 lines", "line 31"});
  EXPECT_THAT(warning_of(import(damaged_from(58)), "file_caveat").value("text", ""),
              HasSubstr("1 of the 59 lines"));
}

TEST_F(BadReadings, PhasesInAnotherTimeZoneAreRefusedWithTheOffsetThatFits) {
  // The machine rests in the even hours of UTC. The phases were written an hour ahead of that.
  std::string log = "time,power_w\n";
  for (int minute = 8 * 60 + 1; minute <= 13 * 60; ++minute) {
    const bool is_busy = (minute - 1) / 60 % 2 == 1;
    log += fmt::format("2026-03-14 {:02}:{:02}:00,{:.2f}\n", minute / 60, minute % 60,
                       (is_busy ? 90 : 50) + noise_w());
  }
  const auto phases_from = [&](int first_hour) {
    std::string text = "start_s,end_s,condition,block\n";
    for (int index = 0; index < 4; ++index) {
      text += fmt::format("2026-03-14 {:02}:00:00,2026-03-14 {:02}:00:00,{},{}\n", first_hour + index,
                          first_hour + index + 1, index % 2 == 0 ? "idle" : "cpu", index / 2 + 1);
    }
    return write("phases.csv", text).string();
  };
  expect_refusal({"import", write("log.csv", log), "--phases", phases_from(9)}, {"--phases-zone +01:00"});
  const Json moved = import(log, {"--phases", phases_from(9), "--zone", "+00:00", "--phases-zone", "+01:00"});
  EXPECT_NEAR(row_of(moved["profile"], "cpu")["rise_w"], 40, 0.5);
  EXPECT_NEAR(row_of(import(log, {"--phases", phases_from(8)})["profile"], "cpu")["rise_w"], 40, 0.5);
}

}  // namespace
}  // namespace wattbench::test
