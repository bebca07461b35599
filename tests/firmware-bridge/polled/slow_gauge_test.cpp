#include <thread>

#include "tests/support/meters/fake_sysfs.hpp"

namespace wattbench::test {
namespace {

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
