// In London in 2026, the clocks skip 01:00 to 02:00 on 29 March, and repeat that hour on 25 October.
#include "base/text/dates.hpp"

#include "tests/support/import_rig.hpp"

namespace wattbench::test {
namespace {

/// Unix seconds, or -1 if the text is no date.
double unix_s(const char* text, std::optional<DateOrder> order = std::nullopt) {
  const auto time = parse_date(text, order);
  return time ? to_seconds(UtcConverter().convert(*time, std::nullopt).time_since_epoch()) : -1;
}

TEST(Dates, AreReadInTheUsualSpellings) {
  constexpr double july_first_noon_s = 1'782'907'200;
  for (const char* text :
       {"2026-07-01T12:00:00Z", "2026-07-01t12:00z", "1 Jul 2026 12:00", "01-JUL-2026 12:00:00",
        "1 July 2026, 12:00", "2026/7/1 12:00:00", "2026.07.01, 12:00 PM", "2026-07-01 12:00:00 UTC",
        "2026-07-01T13:00:00+01", "2026-07-01T06:30:00-0530", "2026-07-01 1:00:00pm +01:00",
        "2026-07-01 13:00:00 Europe/London", "2026-07-01 08:00 america/new_york"}) {
    EXPECT_EQ(unix_s(text), july_first_noon_s) << text;
  }
  EXPECT_DOUBLE_EQ(unix_s("2026-07-01 12:00:00,25"), july_first_noon_s + 0.25);
  EXPECT_DOUBLE_EQ(unix_s("2026-07-01 12:00:00.500000000000Z"), july_first_noon_s + 0.5);
  EXPECT_EQ(unix_s("2026-07-01 12:00 AM"), july_first_noon_s - 12 * 3600);
  EXPECT_EQ(unix_s("2026-07-01 11:59:60"), july_first_noon_s);
  EXPECT_EQ(unix_s("1.7.2026 12:00", DateOrder::day_first), july_first_noon_s);
  EXPECT_EQ(unix_s("07-01-2026 12:00", DateOrder::month_first), july_first_noon_s);
  EXPECT_EQ(parse_date("1970-01-01T00:00:01.123456789Z")->since_epoch, 1'123'456'789ns);
}

TEST(Dates, ThatAreImpossibleOrUncertainAreNotRead) {
  for (const char* text :
       {"", "2026-02-30 12:00", "2026-07-01", "2026-07-01 24:00", "2026-07-01 12:60", "2026-07-01 12:00:61",
        "2026-07-01 12:00.5", "2026-07-01 13:00 PM", "2026-07-01 12:00 BST", "2026-07-01 12:00+01:75",
        "2026-07-01 12:00 Europe/Nowhere", "2026-07-01 12:00:999999999999", "9999-07-01 12:00",
        "01/07/2026 12:00"}) {
    EXPECT_EQ(unix_s(text), -1) << text;
  }
  EXPECT_EQ(unix_s("01/07/26 12:00", DateOrder::day_first), -1);
}

using DatesInTables = ImportRig;

TEST_F(DatesInTables, MayNameTheirMonth) {
  EXPECT_EQ(import("time,P1\n1 Jul 2026 12:00:00,5\n1 Jul 2026 12:00:01,5\n")["started"],
            "2026-07-01T12:00:00Z");
  EXPECT_EQ(import("Date,Time,P1\n2 Jul 2026,12:00:00,5\n2 Jul 2026,12:00:01,5\n")["started"],
            "2026-07-02T12:00:00Z");
}

TEST_F(DatesInTables, ThatASpreadsheetSavedAsDayNumbersAreNotTakenForSeconds) {
  const std::string table = ",P1\n46204.500,5\n46204.501,5\n46204.502,5\n";
  expect_refusal({"import", write("days.csv", "time" + table)}, {"line 3", "day number", "(s)"});
  EXPECT_NEAR(import("time (s)" + table)["meter"]["period_s"], 0.001, 1e-9);
}

class NamedZones : public ImportRig {
 protected:
  /// A log of 50 W at these minutes after the local midnight of `day`.
  static std::string log_of(const std::string& day, const std::vector<int>& minutes,
                            const char* rest = ",50") {
    std::string text = rest[0] == ',' ? "time,power_w\n" : "";
    for (const int minute : minutes) {
      text += fmt::format("{}T{:02}:{:02}:00{}\n", day, minute / 60, minute % 60, rest);
    }
    return text;
  }

  void expect_half_hours_from(const Json& results, const std::string& start, int count) const {
    EXPECT_EQ(results["started"], start);
    EXPECT_EQ(number("SELECT count(DISTINCT arrived_s) FROM readings"), count);
    EXPECT_EQ(number("SELECT max(arrived_s) - min(arrived_s) FROM readings"), 1800 * (count - 1));
  }

  const Words london{"--zone", "Europe/London"};
  const std::vector<int> autumn{0, 30, 60, 90, 60, 90, 120, 150};
};

TEST_F(NamedZones, ALogRunsOnEvenlyWhenTheClocksGoForward) {
  expect_half_hours_from(import(log_of("2026-03-29", {0, 30, 120, 150}), london), "2026-03-29T00:00:00Z", 4);
}

TEST_F(NamedZones, ALogRunsOnEvenlyWhenTheClocksGoBack) {
  expect_refusal({"import", write("log.csv", log_of("2026-10-25", autumn))},
                 {"line 6", "--zone Europe/London"});
  expect_half_hours_from(import(log_of("2026-10-25", autumn), london), "2026-10-24T23:00:00Z", 8);
}

TEST_F(NamedZones, SoDoesALogWithItsNewestRowFirst) {
  expect_half_hours_from(import(log_of("2026-10-25", {autumn.rbegin(), autumn.rend()}), london),
                         "2026-10-24T23:00:00Z", 8);
}

TEST_F(NamedZones, SoDoesASerialCapture) {
  expect_half_hours_from(import(log_of("2026-10-25", autumn, " V1:230.00,P1:50"), london),
                         "2026-10-24T23:00:00Z", 8);
}

TEST_F(NamedZones, ATimeThatIsMissingOrStaysAmbiguousIsRefused) {
  const auto refuses = [&](const std::string& log, const Words& texts) {
    expect_refusal({"import", write("log.csv", log), "--zone", "Europe/London"}, texts);
  };
  refuses(log_of("2026-03-29", {0, 30, 60}),
          {"line 4", "2026-03-29 01:00:00 does not exist", "went forward"});
  refuses(log_of("2026-10-25", {70, 71, 72}), {"line 2", "2026-10-25 01:10:00 occurs twice", "went back"});
  refuses(log_of("2026-10-25", {0, 1, 2, 90}), {"line 5", "occurs twice"});
  expect_refusal({"import", "log.csv", "--zone", "BST"}, {"Europe/London"});
}

TEST_F(NamedZones, PhasesCanHaveAZoneOfTheirOwn) {
  std::string log = "time,power_w\n";
  for (int second = 0; second <= 40; ++second) {
    log += fmt::format("2026-07-01 12:00:{:02},{}\n", second, second > 20 ? 90 : 50);
  }
  const std::string phases = write("phases.csv",
                                   "start,end,condition\n2026-07-01 07:00:00,2026-07-01 "
                                   "07:00:20,idle\n2026-07-01 07:00:20,2026-07-01 07:00:40,cpu\n");
  const Json results =
      import(log, {"--phases", phases, "--zone", "Europe/London", "--phases-zone", "America/New_York"});
  EXPECT_EQ(row_of(results["profile"], "cpu")["rise_w"], 40);
}

}  // namespace
}  // namespace wattbench::test
