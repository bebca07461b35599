#include "tests/support/fake_board.hpp"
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
    EXPECT_TRUE(eventually([&] { return board.received().size() >= commands.size(); }));
    std::this_thread::sleep_for(50ms);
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
  EXPECT_EQ(board.period(), 1500ms);
  EXPECT_EQ(rows("SELECT round(end_s - start_s, 3) FROM readings WHERE channel = 'MSG' AND value = 1"),
            Json::parse("[[2], [2]]"));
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
