// A mean is a mean over time, whatever the habits of the program that wrote the log.
#include <atomic>
#include <cmath>

#include "tests/support/import_rig.hpp"
#include "tests/support/meters/fake_port.hpp"
#include "tests/support/warnings.hpp"

namespace wattbench::test {
namespace {

class TimeMeans : public ImportRig {
 protected:
  [[nodiscard]] Json import_case(const std::string& name, Words options = {}) const {
    options.insert(options.begin(), {"import", cases + name + ".csv"});
    return json_of(options);
  }

  const std::string cases = TEST_DATA "/field-cases/";
};

TEST_F(TimeMeans, AHistoryOfChangesHoldsEachValueUntilTheNext) {
  const Json whole = import_case("01-on-change");
  EXPECT_NEAR(watts_of(whole), 38.0, 0.05);
  EXPECT_EQ(whole["meter"]["reports_on_change"], true);
  EXPECT_NEAR(watts_of(import_case("01-on-change", {"--phases", cases + "01-on-change-phases.csv"}), "build"),
              38.0, 0.05);
}

TEST_F(TimeMeans, ALogOfChangesIsRecognisedUnderAnyHeading) {
  // 100 s at about 200 W, 800 s at 20 W, and 100 s at about 200 W again.
  const std::string log = each_second(1001, [](int second) -> std::optional<double> {
    if (second == 101) {
      return 20;
    }
    return second <= 100 || second > 900 ? std::optional(199.0 + 2 * (second % 2)) : std::nullopt;
  });
  EXPECT_NEAR(watts_of(import(log)), 56, 0.05);
  const Json periodic = import(log, {"--reports", "periodic"});
  EXPECT_NEAR(watts_of(periodic, "all (part 1)"), (100 * 200 + 20) / 101.0, 0.05);
  EXPECT_NEAR(watts_of(periodic, "all (part 2)"), 200, 0.05);
}

TEST_F(TimeMeans, NoValueHoldsWhileTheSensorIsUnavailable) {
  const Json results = import(
      "entity_id,state,last_changed\n"
      "sensor.p,100,2026-03-14T09:00:00Z\nsensor.p,unavailable,2026-03-14T09:10:00Z\n"
      "sensor.p,20,2026-03-14T09:15:00Z\nsensor.p,21,2026-03-14T09:55:00Z\n");
  EXPECT_NEAR(watts_of(results), (10 * 100 + 40 * 20) / 50.0, 1e-6);
  EXPECT_EQ(number("SELECT end_s - start_s FROM gaps"), 300);
}

TEST_F(TimeMeans, LogsThatDifferOnlyInWhenTheyWereUnavailableAreTwoImports) {
  const auto watts_if_unavailable_from = [&](const std::string& time) {
    return watts_of(import(
        "entity_id,state,last_changed\nsensor.p,100,2026-03-14T09:00:00Z\nsensor.p,unavailable,2026-03-14T" +
        time + "Z\nsensor.p,20,2026-03-14T09:15:00Z\nsensor.p,21,2026-03-14T09:55:00Z\n"));
  };
  EXPECT_NEAR(watts_if_unavailable_from("09:10:00"), (10 * 100 + 40 * 20) / 50.0, 1e-6);
  EXPECT_NEAR(watts_if_unavailable_from("09:12:00"), (12 * 100 + 40 * 20) / 52.0, 1e-6);
}

TEST_F(TimeMeans, FasterPollingUnderLoadDoesNotRaiseTheMean) {
  EXPECT_NEAR(watts_of(import_case("02-uneven-polling")), 200, 0.01);
}

TEST_F(TimeMeans, NoWarmUpIsCutWhereNothingSaysThatTheLoadWasSteady) {
  EXPECT_NEAR(watts_of(import_case("03-load-then-rest")), 140, 0.05);
}

TEST_F(TimeMeans, AMarkedStretchKeepsItsBusyStart) {
  const FakePort port(path("meter"));
  const auto recorder = start({"record", "--source", source()});
  std::atomic<int> watts = 200;
  const auto meter =
      send_every(port, 20ms, [&](int number) { return fmt::format("MSG:{},P1:{}", number, watts.load()); });
  ASSERT_TRUE(await_rows("readings", 60));
  json_of({"mark", "compiling"});
  std::this_thread::sleep_for(2400ms);
  watts = 50;
  std::this_thread::sleep_for(3600ms);
  json_of({"mark", "--end"});
  // Placing a mark takes a moment, so the true mean follows from when the marks really fell.
  const double busy_share = number(R"(
    SELECT ((SELECT max(arrived_s) FROM readings WHERE channel = 'P1' AND value = 200) - start_s) / (end_s - start_s)
    FROM phases)");
  ASSERT_NEAR(busy_share, 0.4, 0.09);
  EXPECT_NEAR(watts_of(json_of({"results"}), "compiling"), 50 + 150 * busy_share, 2);
}

TEST_F(TimeMeans, EnergyCountersBecomeWatts) {
  EXPECT_NEAR(watts_of(import_case("04-kwh-counter")), 100, 1e-6);
  EXPECT_NEAR(watts_of(import_case("05-joule-counter", {"--channel", "PACKAGE_ENERGY"})), 25, 1e-6);
  EXPECT_NEAR(watts_of(import("time_s,K Wh.Last Value\n0,5.0\n3600,5.1\n7200,5.2\n")), 100, 1e-6);
  // A metered PDU counts whole watt-hours, so at 25 W most of its rows show no change.
  const auto pdu =
      each_second(14'401, [](int second) { return 7000 + (second - 1) / 144; }, "Outlet 3 energy (Wh)");
  EXPECT_NEAR(watts_of(import(pdu)), 25, 1e-6);
}

TEST_F(TimeMeans, ACounterMayWrapBeResetOrGlitch) {
  const auto joules_at = [](int second) {
    const int counted = second < 70 ? (3000 + 25 * second) % 4096 : 25 * (second - 70);
    return second == 20 ? 0 : counted;
  };
  const Json results = import(each_second(100, joules_at, "energy (J)"));
  EXPECT_NEAR(watts_of(results), 25, 1e-6);
  EXPECT_EQ(rows("SELECT arrived_s FROM left_out_readings ORDER BY 1"), Json::parse("[[20], [44], [70]]"));
  std::map<std::string, int> left_out;
  for (const Json& warning : results["warning_details"]) {
    if (warning["code"] == "readings_left_out") {
      left_out[warning["values"]["reason"]] = warning["values"]["reading_count"];
    }
  }
  EXPECT_THAT(left_out, testing::ElementsAre(testing::Pair("the counter jumped and came back", 1),
                                             testing::Pair("the counter wrapped or was reset", 2)));
}

TEST_F(TimeMeans, ACounterGivesEachPhaseItsOwnWatts) {
  double joules = 0;
  const auto log =
      each_second(80, [&](int second) { return joules += (second - 1) / 20 % 2 == 0 ? 10 : 45; }, "pkg_j");
  const Json results = import(log, {"--phases", alternating_phases(4, 20)});
  EXPECT_NEAR(watts_of(results, "idle"), 10, 1e-6);
  EXPECT_NEAR(watts_of(results, "cpu"), 45, 1e-6);
}

TEST_F(TimeMeans, ACountersWattsAreMergedIntoADatabaseThatHasItsRows) {
  std::string log = "time_s,power_w,energy_j\n";
  for (int second = 0; second < 20; ++second) {
    log += fmt::format("{},40,{}\n", second, 25 * second);
  }
  EXPECT_EQ(watts_of(import(log)), 40);
  EXPECT_EQ(watts_of(import(log, {"--channel", "energy_j", "--db", "other.db"})), 25);
  json_of({"merge", "other.db"});
  EXPECT_EQ(watts_of(json_of({"results", "2"})), 25);
}

TEST_F(TimeMeans, ACounterWithNoUnitIsNotTakenForWatts) {
  const auto log = each_second(30, [](int second) { return 512 + 0.1 * second; }, "value");
  expect_refusal({"import", write("log.csv", log)}, {"only rises", "(kWh)"});
}

TEST_F(TimeMeans, ShortHolesAreSummed) {
  const auto with_holes = [](int count) {
    return each_second(200, [count](int second) {
      return second % 20 >= 5 && second % 20 < 10 && second / 20 < count ? std::nullopt : std::optional(50.0);
    });
  };
  EXPECT_EQ(warning_of(import(with_holes(3)), "readings_missing")["missing_s"], 15);
  expect_refusal({"import", write("log.csv", with_holes(8))}, {"silent 8 times, for 48 s in all"});
}

TEST_F(TimeMeans, ANameIsOneConditionHoweverItsAccentsAreSpelt) {
  const Json results = import_case(
      "21-accents", {"--phases", cases + "21-accents-phases.csv", "--window", "1s", "--lag", "0s"});
  EXPECT_EQ(results["profile"].size(), 2);
  EXPECT_EQ(watts_of(results, "caf\u00e9"), 80);
  EXPECT_EQ(row_of(results["profile"], "caf\u00e9")["runs"], 2);
}

}  // namespace
}  // namespace wattbench::test
