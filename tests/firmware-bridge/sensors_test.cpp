#include <fmt/core.h>

#include "tests/support/meters/fake_port.hpp"
#include "tests/support/meters/fake_sysfs.hpp"

namespace wattbench::test {
namespace {

using Sensors = FakeSysfs;

TEST_F(Sensors, RaplUnwrapsEachDomainAndCountsNoneTwice) {
  // Each of the first three wraps about once a second.
  const auto counters = run_counters({{"intel-rapl:0", "package-0", 40, 45'000'000},
                                      {"intel-rapl:0:0", "core", 30, 31'000'000},
                                      {"intel-rapl:0:1", "dram", 5, 7'000'000},
                                      {"intel-rapl:1", "package-1", 20, 1'000'000'000},
                                      {"intel-rapl-mmio:0", "package-0", 40, 1'000'000'000},
                                      {"intel-rapl:2", "psys", 90, 1'000'000'000}});
  const auto recorder = start({"record", "--source", "rapl:"});
  ASSERT_TRUE(await_rows("readings WHERE channel = 'total'", 13));
  EXPECT_NEAR(median_of("total"), 65, 4);
  EXPECT_NEAR(median_of("package-0.core"), 30, 2);
  EXPECT_NEAR(median_of("dram-0"), 5, 0.4);
  EXPECT_EQ(number("SELECT count(*) FROM readings WHERE value < 0 OR value > 400"), 0);
  expect_refusal({"run", "--source", "rapl:", "--loads", "cpu", "--channel", "package-0+package-0.core"},
                 {"count it twice"});
}

TEST_F(Sensors, RaplThatIsAbsentDeniedOrDeadGetsItsRemedy) {
  expect_refusal({"watch", "--source", "rapl:"}, {"no RAPL"});
  set("powercap/intel-rapl:0",
      {{"name", "package-0"}, {"energy_uj", "0"}, {"max_energy_range_uj", "262143328850"}});
  expect_refusal({"watch", "--source", "rapl:"}, {"virtual machines"});
  set("powercap/intel-rapl:0", {{"energy_uj", "5000"}});
  const auto watcher = start({"watch", "--source", "rapl:"});
  EXPECT_TRUE(watcher->has_said("stand still"));
  EXPECT_EQ(watcher->interrupt().out, "");

  std::filesystem::permissions(path("sys/class/powercap/intel-rapl:0/energy_uj"),
                               std::filesystem::perms::none);
  const Outcome denied = run_without_privilege({"watch", "--source", "rapl:"});
  EXPECT_EQ(denied.status, 2);
  EXPECT_THAT(denied.err, HasSubstr("sudo wattbench-grant-rapl $USER"));
}

TEST_F(Sensors, HwmonIsFoundByNameAndItsPlaceholderIsNoReading) {
  set("hwmon/hwmon0", {{"name", "coretemp"}, {"temp1_input", "40000"}});
  set("hwmon/hwmon1", {{"name", "power_meter"},
                       {"update_interval", "250"},
                       {"device/power1_average", "143000000"},
                       {"device/power1_average_interval", "2000"},
                       {"device/power2_average", "4294967295000"}});
  set("hwmon/hwmon2", {{"name", "ina226"}, {"update_interval", "250"}, {"power1_input", "0"}});
  set("hwmon/hwmon3", {{"name", "ina226"}, {"power1_input", "7500000"}});
  const auto recorder = start({"record", "--source", "hwmon:power_meter"});
  ASSERT_TRUE(await_rows("readings WHERE start_s IS NOT NULL", 3));
  EXPECT_EQ(rows("SELECT DISTINCT channel, value, round(end_s - start_s, 3) FROM readings"),
            Json::parse(R"([["power1", 143, 2]])"));
  expect_refusal({"watch", "--source", "hwmon:coretemp"},
                 {"no chip", "hwmon:power_meter, hwmon:hwmon2, hwmon:hwmon3"});
  expect_refusal({"watch", "--source", "hwmon:ina226"}, {"more than one"});
  EXPECT_TRUE(start({"watch", "--source", "hwmon:hwmon2"})->has_said("reads zero"));
}

TEST_F(Sensors, AJetsonsRailsAreCurrentTimesVoltage) {
  set("hwmon/hwmon0", {{"name", "ina3221"},
                       {"update_interval", "2"},
                       {"in1_label", "VDD_IN"},
                       {"in1_input", "5000"},
                       {"curr1_input", "1240"},
                       {"in2_label", "VDD_CPU_GPU_CV"},
                       {"in2_input", "4992"},
                       {"curr2_input", "250"},
                       {"in3_label", "NC"},
                       {"in3_input", "8"},
                       {"curr3_input", "40"},
                       {"in4_input", "6200"},
                       {"curr4_input", "1530"}});
  const auto recorder = start({"record", "--source", "hwmon:ina3221"});
  ASSERT_TRUE(await_rows("readings", 4));
  EXPECT_EQ(rows("SELECT DISTINCT channel, value FROM readings ORDER BY channel"),
            Json::parse(R"([["power1", 6.2], ["power2", 1.248]])"));
  EXPECT_EQ(recorder->interrupt().status, 0);
  expect_refusal({"run", "--source", "hwmon:ina3221", "--loads", "cpu", "--channel", "power1+power2"},
                 {"count it twice"});
}

TEST_F(Sensors, AGpusChipAlwaysGoesByItsDriver) {
  set("hwmon/hwmon0", {{"name", "amdgpu"}, {"power1_input", "9000000"}});
  set("hwmon/hwmon1", {{"name", "amdgpu"}, {"power1_input", "7500000"}});
  expect_refusal({"watch", "--source", "hwmon:hwmon1"}, {"hwmon:amdgpu.hwmon0, hwmon:amdgpu.hwmon1"});
  const auto recorder = start({"record", "--source", "hwmon:amdgpu.hwmon1"});
  ASSERT_TRUE(await_rows("readings"));
  EXPECT_EQ(number("SELECT value FROM readings"), 7.5);
}

TEST_F(Sensors, AnEnergyCounterThatRefreshesSlowlyIsNotReadHigh) {
  set("hwmon/hwmon0", {{"name", "slow"}, {"update_interval", "250"}, {"energy1_input", "0"}});
  const auto recorder = start({"record", "--source", "hwmon:slow"});
  for (int second = 1; second <= 5; ++second) {
    std::this_thread::sleep_for(1s);
    set("hwmon/hwmon0", {{"energy1_input", std::to_string(second * 100'000'000)}});
  }
  ASSERT_TRUE(await_rows("readings", 3));
  EXPECT_NEAR(median_of("energy1"), 100, 35);
}

TEST_F(Sensors, ABatteryCountsOnlyWhileItAloneFeedsTheMachine) {
  set("power_supply/BAT0", {{"type", "Battery"}, {"status", "Discharging"}, {"power_now", "9000000"}});
  set("power_supply/BAT1", {{"type", "Battery"},
                            {"status", "Discharging"},
                            {"current_now", "-250000"},
                            {"voltage_now", "12000000"}});
  set("power_supply/mouse",
      {{"type", "Battery"}, {"scope", "Device"}, {"status", "Discharging"}, {"power_now", "50000"}});
  const auto recorder = start({"record", "--source", "battery:"});
  ASSERT_TRUE(await_rows("readings"));
  std::this_thread::sleep_for(1500ms);
  set("power_supply/BAT0", {{"power_now", "11000000"}});
  ASSERT_TRUE(await_rows("readings", 2));
  set("power_supply/AC", {{"type", "Mains"}, {"online", "1"}});
  ASSERT_TRUE(await_rows("gaps WHERE reason LIKE '%unplug the charger%'"));
  EXPECT_EQ(rows("SELECT value FROM readings"), Json::parse("[[12], [14]]"));
  expect_refusal({"watch", "--source", "battery:"}, {"unplug the charger"});
}

TEST_F(Sensors, ResultsShowTheWallAndABuiltInSensorSideBySide) {
  const auto counters = run_counters({{"intel-rapl:0", "package-0", 20, 1'000'000'000}});
  const FakePort port(path("meter"));
  const auto meter =
      send_every(port, 100ms, [](int count) { return fmt::format("MSG:{},P1:{}", count, 60 + count % 2); });
  const Json results = json_of({"run", "--source", "rapl:", "--source", source(), "--loads", "cpu@5%",
                                "--no-awake", "--no-calibrate", "--blocks", "1", "--phase", "2s"});
  EXPECT_EQ(results["channel"], "P1");
  EXPECT_THAT(results["meter"]["covers"], HasSubstr("at the wall"));
  EXPECT_THAT(results["beside"][0]["covers"], HasSubstr("processor packages only"));
  EXPECT_NEAR(row_of(results["beside"][0]["profile"], "idle")["watts"], 20, 3);
  EXPECT_THAT(run({"results"}).out,
              testing::AllOf(HasSubstr("Side by side"), HasSubstr("total of rapl: covers")));
  EXPECT_EQ(rows("SELECT channel FROM profile WHERE condition = 'idle' ORDER BY 1"),
            Json::parse(R"([["P1"], ["total"]])"));
  EXPECT_EQ(json_of({"results", "--channel", "total"})["beside"][0]["channel"], "P1");
}

}  // namespace
}  // namespace wattbench::test
