#include <fmt/core.h>

#include <csignal>
#include <list>

#include "tests/support/meters/fake_board.hpp"
#include "tests/support/sandbox.hpp"

namespace wattbench::test {
namespace {

class Control : public Sandbox {
 protected:
  [[nodiscard]] bool await_short_windows(int count) const {
    return await_rows("readings WHERE channel = 'P1' AND abs(end_s - start_s - 0.5) < 0.15", count);
  }

  static void expect_commands(Program& program, const FakeBoard& board, const std::string& commands) {
    EXPECT_EQ(program.interrupt().status, 0);
    EXPECT_EQ(board.received(), commands);
  }
};

TEST_F(Control, AsksForTheShortestPeriodAgainAfterAResetAndRestoresIt) {
  FakeBoard board(path("meter"), {});
  const auto recorder = start({"record", "--source", source()});
  ASSERT_TRUE(await_short_windows(4));
  EXPECT_TRUE(recorder->has_said("now reports every 500 ms"));
  board.reset();
  ASSERT_TRUE(await_rows("gaps WHERE reason LIKE '%restarted%' AND end_s IS NOT NULL"));
  ASSERT_TRUE(await_rows("readings WHERE channel = 'MSG' AND value = 4", 2));
  expect_commands(*recorder, board, "d0.5\nd0.5\nd1.5\n");
  EXPECT_TRUE(eventually([&] { return board.period() == 1500ms; }));
  EXPECT_EQ(rows("SELECT round(end_s - start_s, 3) FROM readings WHERE channel = 'MSG' AND value = 1"),
            Json::parse("[[2], [2]]"));
}

TEST_F(Control, TheFirstReportAfterAResetIsLeftOut) {
  const FakeBoard board(path("meter"), {.saved_period = 500ms});
  const auto recorder = start({"record", "--source", source()});
  const auto first_report = [](const std::string& table) {
    return table +
           " JOIN frames USING (frame_id) JOIN channels USING (channel_id) WHERE counter = 1 AND key = 'P1'";
  };
  ASSERT_TRUE(await_rows("readings WHERE channel = 'MSG' AND value = 2"));
  EXPECT_EQ(number("SELECT count(*) FROM " + first_report("samples")), 0);
  EXPECT_EQ(rows("SELECT value, reason LIKE '%first report%' FROM " + first_report("left_out_samples")),
            Json::parse("[[64, 1]]"));
  EXPECT_EQ(number("SELECT min(value) FROM readings WHERE channel = 'P1'"), 64);
}

TEST_F(Control, EachFirmwareIsSentOnlyTheCommandsThatItKnows) {
  struct Case {
    std::string name;
    BoardBehaviour behaviour;
    std::string commands;
    std::string on_exit;
  };
  const std::string emontx3_keys = "Vrms:231.40,P1:64,E1:3,pulse:0";
  const std::string emon32_keys = "V1:231.40,P1:64,P2:0,E1:3,E2:0,pulse1:0,t1:300.00";
  const auto emon32_json = [](int count) {
    return fmt::format(R"({{"MSG":{},"V1":231.4,"P1":64,"E1":3}})", count);
  };
  const auto emonpi_frame = [](int count) {
    return fmt::format(
        "OK 5 {} {} 0 0 64 0 0 0 64 0 100 90 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 (-0)",
        count % 256, count / 256);
  };
  const std::vector<Case> cases{
      {"six-clamps", {}, "d0.5\n", "d2\n"},
      {"twelve-clamps",
       {.banner = "firmware = emon_DB_12CT\r\nRF = on, rfFormat = ",
        .keys_after_count = "V1:231.40,F:50.01,P1:64,P12:0"},
       "d1.5\n",
       "d2\n"},
      {"temperatures",
       {.banner = "firmware = emon_CM_6CT_temperature\r\n",
        .keys_after_count = "Vrms:231.40,P1:64,P6:0,E1:3,E6:0,pulse:0"},
       "d0.4\n",
       "d2\n"},
      {"emontx3-2.3",
       {.banner = "emonTx V3.4 EmonLibCM Continuous Monitoring V2.30\r\n",
        .keys_after_count = emontx3_keys,
        .period_command = 'p'},
       "p0.2\n",
       "p2\n"},
      {"emontx3-2.4",
       {.banner = "emonTx V3.4 Continuous Monitoring V2.4.0\r\n", .keys_after_count = emontx3_keys},
       "",
       ""},
      {"emontx3-without-banner", {.banner = "", .keys_after_count = emontx3_keys}, "", ""},
      {"emon32-by-banner",
       {.banner = "  - emonPi3/emonTx6 (arch. rev. 0)\r\n",
        .keys_after_count = "V1:231.40,P1:64",
        .listing = "hardware = emonPi3",
        .banner_states_period = false},
       "l\nd0.5\n",
       "d2\n"},
      {"emon32-1.0",
       {.banner = "", .keys_after_count = emon32_keys, .listing = "hardware = emonPi3"},
       "l\nd0.5\n",
       "d2\n"},
      {"emon32-json",
       {.banner = "", .listing = "hardware = emonPi3", .report = emon32_json},
       "l\nd0.5\n",
       "d2\n"},
      // It states no period, so the one that is restored is the one that was measured.
      {"emonpi1", {.banner = "", .report = emonpi_frame}, "d0.1\n", "d[0-9.]+\n"}};
  std::list<FakeBoard> boards;
  Words line{"record"};
  for (Case each : cases) {
    each.behaviour.saved_period = 2s;
    boards.emplace_back(path(each.name), each.behaviour);
    line.insert(line.end(), {"--source", "serial:" + each.name});
  }
  const auto recorder = start(line);
  ASSERT_TRUE(await_rows("(SELECT 1 FROM frames GROUP BY recording_id HAVING count(*) >= 3)",
                         static_cast<double>(cases.size())));
  EXPECT_EQ(recorder->interrupt().status, 0);
  auto board = boards.begin();
  for (const Case& each : cases) {
    const auto is_right = testing::MatchesRegex("^" + each.commands + each.on_exit + "$");
    ASSERT_TRUE(eventually([&] { return testing::Value(board->received(), is_right); }))
        << each.name << " was sent " << board->received();
    ++board;
  }
}

TEST_F(Control, ABoardThatIsSlowerThanAskedIsAskedForMoreThanItsSpacing) {
  const FakeBoard board(path("meter"), {.report_time = 700ms});
  const auto recorder = start({"record", "--source", source()});
  ASSERT_TRUE(recorder->has_said("now reports"));
  EXPECT_GT(board.period(), 700ms);
  EXPECT_LE(board.period(), 1100ms);
  ASSERT_TRUE(
      await_rows("left_out_samples WHERE reason LIKE '%cannot keep a period of 500 ms%' AND value = 64", 3));
  EXPECT_EQ(recorder->interrupt().status, 0);
  EXPECT_TRUE(eventually([&] { return board.period() == 1500ms; }));
}

TEST_F(Control, APeriodThatCannotBeSetIsNotIgnoredInSilence) {
  const FakeBoard board(path("meter"), {.saved_period = 300ms,
                                        .banner = "emonTx V3.4 Continuous Monitoring V2.4.0\r\n",
                                        .keys_after_count = "Vrms:231.40,P1:64,E1:3,pulse:0"});
  const auto watcher = start({"watch", "--source", source() + "?period=1s"});
  EXPECT_TRUE(watcher->has_said("the period option has no effect"));
  expect_commands(*watcher, board, "");
}

TEST_F(Control, ThePeriodThatAKilledRunLeftIsRestoredByTheNext) {
  const FakeBoard board(path("meter"), {});
  const auto killed = start({"watch", "--source", source()});
  ASSERT_TRUE(killed->has_said("now reports"));
  killed->signal(SIGKILL);
  killed->wait();
  ASSERT_EQ(board.period(), 500ms);
  const auto next = start({"record", "--source", source()});
  ASSERT_TRUE(await_rows("readings WHERE channel = 'MSG'", 3));
  expect_commands(*next, board, "d0.5\nl\nd1.5\n");
  EXPECT_TRUE(std::filesystem::is_empty(path("state/wattbench")));
}

TEST_F(Control, DoctorWaitsForABoardThatIsSlowToStart) {
  const FakePort port(path("meter"));
  const auto doctor = start({"doctor", "--source", source(), "--json"});
  ASSERT_TRUE(port.await_reader());
  port.send("emonTx V3.4 Discrete Sampling V3.40\r\n");
  // This firmware is silent for as long as this before its first report.
  std::this_thread::sleep_for(22050ms);
  port.send("ct1:164,ct2:0,ct3:0,ct4:0,vrms:23140,pulse:0\r\n");
  EXPECT_THAT(doctor->wait().out, HasSubstr("(emonTx3, discrete, 115200 baud): ct1 164 W"));
}

TEST_F(Control, ABoardThatShowedNoBannerIsKnownByItsKeysAndAskedForItsSettings) {
  const FakeBoard board(path("meter"), {.saved_period = 1230ms, .banner = ""});
  const auto recorder = start({"record", "--source", source() + "?period=600ms"});
  ASSERT_TRUE(recorder->has_said("now reports every 600 ms"));
  expect_commands(*recorder, board, "l\nd0.6\nd1.23\n");
}

TEST_F(Control, AReplyIsNotBelievedWhenTheArrivalsSayOtherwise) {
  const FakeBoard board(path("meter"), {.saved_period = 1s, .follows_requests = false});
  const auto recorder = start({"record", "--source", source()});
  ASSERT_TRUE(recorder->has_said("was asked to report every 500 ms, but"));
  ASSERT_TRUE(await_rows("readings WHERE channel = 'P1'", 7));
  expect_commands(*recorder, board, "d0.5\nd0.5\nd1\n");
  EXPECT_EQ(number("SELECT count(*) FROM readings WHERE end_s - start_s < 0.8"), 0);
}

TEST_F(Control, NothingIsSentToAFixedOrUnknownBoardOrWhenToldNotTo) {
  const FakeBoard fixed(path("fixed"), {.saved_period = 700ms,
                                        .banner = "emonTx V3.4 Continuous Monitoring V2.4.0\r\n",
                                        .keys_after_count = "Vrms:231.40,P1:64,E1:3,pulse:0"});
  const FakeBoard unknown(
      path("unknown"), {.saved_period = 700ms, .banner = "my own sketch\r\n", .keys_after_count = "P1:64"});
  const FakeBoard kept(path("meter"), {.saved_period = 700ms});
  const auto recorder = start({"record", "--source", "serial:fixed", "--source", "serial:unknown", "--source",
                               source() + "?period=keep"});
  ASSERT_TRUE(await_rows("readings WHERE channel = 'MSG' AND value = 3", 3));
  expect_commands(*recorder, kept, "");
  EXPECT_EQ(fixed.received() + unknown.received(), "");
}

TEST_F(Control, ADeviceThatTakesABoardsPlaceGetsNothing) {
  std::optional<FakeBoard> board(std::in_place, path("meter"), BoardBehaviour{});
  const auto watcher = start({"watch", "--source", source()});
  ASSERT_TRUE(watcher->has_said("now reports"));
  board.reset();
  std::filesystem::remove(path("meter"));
  const FakePort other(path("meter"));
  ASSERT_TRUE(other.await_reader());
  EXPECT_EQ(watcher->interrupt().status, 0);
  EXPECT_EQ(other.received(), "");
}

TEST_F(Control, ThePeriodIsRestoredWhenTheOutputIsClosed) {
  const FakeBoard board(path("meter"), {});
  EXPECT_EQ(
      launch("sh", {"-c", R"("$0" watch --source serial:meter | head -n 2)", find_program("wattbench", "")})
          ->wait()
          .status,
      0);
  EXPECT_TRUE(eventually([&] { return board.received() == "d0.5\nd1.5\n"; })) << board.received();
}

TEST_F(Control, ACampaignWaitsForTheNewPeriod) {
  const FakeBoard board(path("meter"), {.saved_period = 6s});
  expect_refusal({"run", "--source", source(), "--channel", "P1", "--loads", "cpu", "--phase", "200ms"},
                 {"Use --phase 2s or longer"});
  EXPECT_TRUE(eventually([&] { return board.period() == 6s; }));
}

TEST_F(Control, AutoFindsTheMeterAndItsBaudRateAndWritesToNoOtherPort) {
  std::filesystem::create_directory(path("ports"));
  const FakePort modem(path("ports/a"));
  const FakeBoard board(path("ports/b"), {.saved_period = 500ms, .baud = 9600});
  const auto recorder = start({"record", "--source", "serial:auto?among=ports/*"});
  ASSERT_TRUE(modem.await_reader());
  modem.send("RING RING RING\r\n");
  ASSERT_TRUE(await_rows("readings WHERE channel = 'P1' AND value = 64"));
  EXPECT_TRUE(recorder->has_said("found an emonTx4, emonTx5 or emonPi2 on ports/b, at 9600 baud"));
  EXPECT_EQ(modem.received(), "");
}

TEST_F(Control, AutoWillNotChooseBetweenTwoMeters) {
  expect_refusal({"watch", "--source", "serial:auto?among=ports/*"}, {"no serial port"});
  std::filesystem::create_directory(path("ports"));
  const FakeBoard first(path("ports/a"), {.saved_period = 500ms});
  const FakeBoard second(path("ports/b"), {.saved_period = 700ms, .baud = 38'400});
  const auto watcher = start({"watch", "--source", "serial:auto?among=ports/*"});
  EXPECT_TRUE(watcher->has_said("several meters; name one: serial:ports/a, serial:ports/b"));
  EXPECT_EQ(watcher->interrupt().out, "");
}

}  // namespace
}  // namespace wattbench::test
