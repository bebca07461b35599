// Each built-in sensor is read as what it is, whatever number the kernel gives it. The /sys is simulated.
#include "analysis/energy/coverage.hpp"
#include "engine/calibration/sensor_match.hpp"
#include "firmware-bridge/scheme.hpp"
#include "tests/support/meters/fake_port.hpp"
#include "tests/support/meters/fake_sysfs.hpp"
#include "workloads/loads/catalogue.hpp"

namespace wattbench::test {
namespace {

class SensorIdentity : public FakeSysfs {
 protected:
  SensorIdentity() { environment.push_back("XDG_STATE_HOME=" + path("state").string()); }

  void set_vendor(const std::string& code) const {
    write("sys/devices/system/cpu/modalias", "cpu:type:x86,ven" + code + "fam0019mod0001:feature:,0000\n");
  }

  /// Makes hwmon's folder for a chip on this device, in place of any that was there.
  void add_chip(const std::string& folder, const std::string& device,
                const std::map<std::string, std::string>& attributes) const {
    std::filesystem::remove_all(path("sys/class/hwmon/" + folder));
    set("hwmon/" + folder, attributes);
    std::filesystem::create_directories(path("sys/devices/" + device));
    std::filesystem::create_directory_symlink(path("sys/devices/" + device),
                                              path("sys/class/hwmon/" + folder + "/device"));
  }

  [[nodiscard]] double first_value_of(const std::string& url) {
    database = "reading-" + std::to_string(++recordings_) + ".db";
    const auto recorder = start({"record", "--source", url, "--db", database});
    EXPECT_TRUE(
        eventually([&] { return recorder->has_exited() || number("SELECT count(*) FROM readings") > 0; }));
    return number("SELECT value FROM readings");
  }

 private:
  int recordings_ = 0;
};

TEST_F(SensorIdentity, AmdsPackageCounterIsCountedOnceHoweverManyDiesRepeatIt) {
  const auto counters = run_counters({{"intel-rapl:0", "package-0-die-0", 100, 1'000'000'000'000},
                                      {"intel-rapl:0:0", "core", 4, 1'000'000'000'000},
                                      {"intel-rapl:1", "package-0-die-1", 100, 1'000'000'000'000},
                                      {"intel-rapl:1:0", "core", 3, 1'000'000'000'000}});
  set_vendor("0002");
  const auto recorder = start({"record", "--source", "rapl:"});
  ASSERT_TRUE(await_rows("readings WHERE channel = 'total'", 7));
  EXPECT_NEAR(median_of("total"), 100, 10);
  EXPECT_EQ(rows("SELECT covers FROM channels WHERE key = 'package-0.core'"),
            Json::parse(R"([["a single core of one processor only"]])"));
}

TEST_F(SensorIdentity, WhereTheVendorIsHiddenDiesWithOneCountAreCountedOnce) {
  for (const auto& [zone, name, count_uj] : {std::tuple{"0", "package-0-die-0", "5000"},
                                             {"1", "package-0-die-1", "5000"},
                                             {"2", "package-1-die-0", "7000"},
                                             {"3", "package-1-die-1", "9000"}}) {
    set(std::string("powercap/intel-rapl:") + zone, {{"name", name}, {"energy_uj", count_uj}});
  }
  const auto counter = run_counters({{"intel-rapl:4", "psys", 50, 1'000'000'000}});
  const auto recorder = start({"record", "--source", "rapl:"});
  ASSERT_TRUE(await_rows("readings"));
  EXPECT_EQ(rows("SELECT key FROM channels WHERE key LIKE 'package%' ORDER BY 1"),
            Json::parse(R"([["package-0"], ["package-1-die-0"], ["package-1-die-1"]])"));
}

TEST_F(SensorIdentity, IntelsDiesAreSummedAndMemoryTakesItsPackagesNumber) {
  const auto counters = run_counters({{"intel-rapl:0", "package-1", 30, 1'000'000'000'000},
                                      {"intel-rapl:0:0", "dram", 20, 1'000'000'000'000},
                                      {"intel-rapl:1", "package-0", 40, 1'000'000'000'000},
                                      {"intel-rapl:1:0", "dram", 5, 1'000'000'000'000},
                                      {"intel-rapl:2", "package-2-die-0", 50, 1'000'000'000'000},
                                      {"intel-rapl:3", "package-2-die-1", 50, 1'000'000'000'000}});
  set_vendor("0000");
  const auto recorder = start({"record", "--source", "rapl:"});
  ASSERT_TRUE(await_rows("readings WHERE channel = 'total'", 7));
  EXPECT_NEAR(median_of("dram-0"), 5, 1);
  EXPECT_NEAR(median_of("dram-1"), 20, 2);
  EXPECT_NEAR(median_of("total"), 195, 20);
}

TEST_F(SensorIdentity, AnApusSensorIsSaidToIncludeTheCpu) {
  add_chip("hwmon0", "pci0000:00/0000:c3:00.0",
           {{"name", "amdgpu"}, {"in1_label", "vddnb"}, {"power1_input", "15000000"}});
  EXPECT_EQ(first_value_of("hwmon:amdgpu"), 15);
  EXPECT_THAT(rows("SELECT covers FROM channels").dump(), HasSubstr("with its CPU cores as well as its GPU"));
}

TEST_F(SensorIdentity, AChannelIsStoredWithItsScopeDeviceAndIdentity) {
  add_chip("hwmon0", "pci0000:00/0000:c3:00.0", {{"name", "amdgpu"}, {"power1_input", "15000000"}});
  add_chip("hwmon1", "platform/1-0040", {{"name", "ina226"}, {"power1_input", "3000000"}});
  set("power_supply/BAT0", {{"type", "Battery"}, {"status", "Discharging"}, {"power_now", "9000000"}});
  const auto recorder =
      start({"record", "--source", "hwmon:amdgpu", "--source", "hwmon:ina226", "--source", "battery:"});
  ASSERT_TRUE(await_rows("channels", 3));
  EXPECT_EQ(rows("SELECT scope, device, identity, is_shared FROM channels ORDER BY scope"), Json::parse(R"([
    ["gpu", "0000:c3:00.0", "hwmon:amdgpu@0000:c3:00.0, input power1", 0],
    ["part", "", "hwmon:ina226@platform/1-0040, input power1", 0],
    ["system", "", "battery:, input discharge_w", 0]])"));
}

TEST(SourceInfo, AUrlGivesTheScopeAndWhetherHostsShareTheMeter) {
  EXPECT_EQ(source_info("serial:auto?baud=9600").scope, MeterScope::wall);
  EXPECT_EQ(source_info("RAPL:").scope, MeterScope::cpu);
  EXPECT_EQ(source_info("hwmon:amdgpu.hwmon3").scope, MeterScope::gpu);
  EXPECT_EQ(source_info("file:nvml.csv").scope, MeterScope::unknown);
  for (const char* shared : {"mqtt://hub/emon/localhost", "mqtts://user@hub:8883/emon/127.5"}) {
    EXPECT_TRUE(source_info(shared).is_shared) << shared;
  }
  for (const char* own :
       {"mqtt://user@127.0.0.1/emon/a", "mqtt://[::1]:1883/emon/a", "serial:///dev/ttyS0"}) {
    EXPECT_FALSE(source_info(own).is_shared) << own;
  }
}

TEST_F(SensorIdentity, AChipIsFoundByItsDeviceAfterARebootRenumbersIt) {
  const std::string fans = "platform/soc/i2c-1/1-0040";
  const std::string board = "platform/soc/i2c-1/1-0041";
  add_chip("hwmon2", fans, {{"name", "ina226"}, {"power1_input", "3000000"}});
  add_chip("hwmon3", board, {{"name", "ina226"}, {"power1_input", "40000000"}});
  EXPECT_EQ(first_value_of("hwmon:hwmon3"), 40);
  EXPECT_EQ(first_value_of("hwmon:ina226@" + board), 40);

  add_chip("hwmon3", fans, {{"name", "ina226"}, {"power1_input", "3000000"}});
  add_chip("hwmon2", board, {{"name", "ina226"}, {"power1_input", "40000000"}});
  EXPECT_EQ(first_value_of("hwmon:hwmon3"), 40);
  EXPECT_EQ(first_value_of("hwmon:ina226@" + board), 40);

  std::filesystem::remove_all(path("sys/class/hwmon/hwmon2"));
  expect_refusal({"record", "--for", "1s", "--source", "hwmon:hwmon3"}, {"first used for ina226@" + board});
}

TEST_F(SensorIdentity, AnAverageThatCannotBeReadGivesWayToTheInstantValue) {
  set("hwmon/hwmon0", {{"name", "amdgpu"}, {"power1_input", "37000000"}});
  // A folder opens, as the driver's file does, and then every read of it fails.
  std::filesystem::create_directory(path("sys/class/hwmon/hwmon0/power1_average"));
  EXPECT_EQ(run({"record", "--source", "hwmon:amdgpu", "--for", "500ms"}).status, 0);
  EXPECT_EQ(number("SELECT value FROM readings"), 37);
}

TEST_F(SensorIdentity, AChargingBatteryInHwmonIsNoMeter) {
  set("power_supply/BAT0", {{"type", "Battery"}, {"status", "Charging"}, {"power_now", "38000000"}});
  set("hwmon/hwmon0", {{"name", "BAT0"}, {"power1_input", "38000000"}});
  expect_refusal({"record", "--for", "1s", "--source", "hwmon:BAT0"}, {"is a battery", "battery:"});
  const FakePort port(path("meter"));
  const auto holder = launch("sh", {"-c", "exec sleep 60 <meter"});
  EXPECT_EQ(json_of({"doctor", "--source", source()})["command"], "wattbench demo");
}

TEST_F(SensorIdentity, ASupplysCurveIsFittedOnlyToLoadsThatTheSensorSees) {
  for (const std::string unseen : {"disk", "net:lab", "gpu.compute:1", "awake.gpu", "cpu+disk@50%"}) {
    EXPECT_TRUE(has_unseen_load({MeterScope::cpu}, recognise_condition(unseen).loads)) << unseen;
    EXPECT_FALSE(has_unseen_load({MeterScope::wall}, recognise_condition(unseen).loads)) << unseen;
  }
  for (const std::string seen : {"idle", "awake", "cpu@20%+memory", "net.loopback", "compiling"}) {
    EXPECT_FALSE(has_unseen_load({MeterScope::cpu}, recognise_condition(seen).loads)) << seen;
  }
  EXPECT_TRUE(has_unseen_load({MeterScope::gpu}, recognise_condition("cpu+gpu").loads));
  EXPECT_FALSE(has_unseen_load({MeterScope::cpu_and_gpu}, recognise_condition("cpu+gpu").loads));
}

TEST_F(SensorIdentity, APartOfALaptopsDischargeIsNotGivenAsTheWhole) {
  set("power_supply/BAT0", {{"type", "Battery"}, {"status", "Discharging"}, {"power_now", "9000000"}});
  set("power_supply/BAT1", {{"type", "Battery"}, {"status", "Discharging"}});
  expect_refusal({"record", "--for", "1s", "--source", "battery:BAT0"}, {"BAT1 feeds the machine too"});
  expect_refusal({"record", "--for", "1s", "--source", "battery:"}, {"BAT1", "gives no power"});
}

}  // namespace
}  // namespace wattbench::test
