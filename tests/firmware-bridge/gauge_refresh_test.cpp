#include "firmware-bridge/polled/gauge_refresh.hpp"

#include <thread>
#include <vector>

#include "tests/support/meters/fake_sysfs.hpp"

namespace wattbench::test {
namespace {

TEST(GaugeRefresh, ASlowGaugeGivesOneReadingForEachRefreshEvenIfItsValueStands) {
  GaugeRefresh gauge;
  std::vector<int> reading_s;
  for (int second = 0; second < 120; ++second) {
    // It refreshes at 10 s and every 30 s after, and stands still from 40 s on.
    if (gauge.add(Instant(second * 1s), 9 + (second >= 10 ? 1 : 0) + (second >= 40 ? 1 : 0))) {
      reading_s.push_back(second);
    }
    EXPECT_EQ(gauge.cadence().kind, second < 40 ? Cadence::Kind::unknown : Cadence::Kind::periodic);
  }
  EXPECT_EQ(gauge.cadence().period, 30s);
  EXPECT_THAT(reading_s, testing::ElementsAre(0, 10, 40, 73, 103));
}

TEST(GaugeRefresh, AQuickGaugesValuesHold) {
  GaugeRefresh gauge;
  for (int second = 0; second < 4; ++second) {
    EXPECT_TRUE(gauge.add(Instant(second * 1s), 9 + second));
  }
  EXPECT_EQ(gauge.cadence().kind, Cadence::Kind::on_change);
  EXPECT_FALSE(gauge.add(Instant(30s), 12));
}

using SlowGauge = FakeSysfs;

TEST_F(SlowGauge, ItsReadingsAreMeansSinceTheRefreshBefore) {
  set("power_supply/BAT0", {{"type", "Battery"}, {"status", "Discharging"}, {"power_now", "9000000"}});
  const auto recorder = start({"record", "--source", "battery:"});
  ASSERT_TRUE(await_rows("readings"));
  set("power_supply/BAT0", {{"power_now", "10000000"}});
  ASSERT_TRUE(await_rows("readings", 2));
  std::this_thread::sleep_for(7s);
  set("power_supply/BAT0", {{"power_now", "11000000"}});
  ASSERT_TRUE(await_rows("readings", 3));
  EXPECT_GE(number("SELECT end_s - start_s FROM readings WHERE value = 11"), 7);
}

}  // namespace
}  // namespace wattbench::test
