// The programs record activity beside their meters. CPU time is real, and the meters, /sys and NVML are
// simulated.
#include <fmt/core.h>

#include <csignal>

#include "engine/recorder/activity_feed.hpp"
#include "tests/support/meters/fake_sysfs.hpp"
#include "tests/support/service_rig.hpp"

namespace wattbench::test {
namespace {

class RecordedActivity : public FakeSysfs {
 protected:
  RecordedActivity() {
    environment.insert(environment.end(), {std::string("LD_LIBRARY_PATH=") + FAKE_NVML_FOLDER,
                                           "FAKE_NVML_STATE=" + path("card").string(),
                                           "FAKE_NVML_LOG=" + path("nvml.log").string()});
  }

  void add_card(const std::string& address, const std::string& driver,
                const std::string& status = "active") const {
    set("../bus/pci/devices/" + address,
        {{"class", "0x030000"}, {"uevent", "DRIVER=" + driver}, {"power/runtime_status", status}});
  }

  /// Records for a moment, and returns the mean of each counter whose name is like the pattern.
  [[nodiscard]] Json recorded_means(const std::string& pattern) const {
    std::filesystem::remove(path(database));
    const auto recorder = start({"record", "--source", source(), "--db", database});
    EXPECT_TRUE(await_rows("activity"));
    EXPECT_EQ(recorder->interrupt().status, 0);
    Json means = Json::object();
    for (const Json& row : rows(fmt::format(R"(
      SELECT counter, round(sum(value * (end_s - start_s)) / sum(end_s - start_s), 3) FROM activity
      WHERE counter LIKE '{}' GROUP BY counter)",
                                            pattern))) {
      means[row[0].get<std::string>()] = row[1];
    }
    return means;
  }

  FakePort port{path("meter")};
  std::jthread meter =
      send_every(port, 50ms, [](int count) { return fmt::format("MSG:{},P1:{}", count, 60 + count % 2); });
};

TEST_F(RecordedActivity, HasEachMetricOfACardUnderItsNumberInPciOrder) {
  add_card("0000:00:02.0", "i915");
  add_card("0000:00:09.0", "amdgpu");
  add_card("0000:01:00.0", "nvidia");
  set("../bus/pci/devices/0000:00:09.0", {{"gpu_busy_percent", "12"}});
  write("card",
        "busy_pct 23\nmemory_busy_pct 8\nclock_mhz 900\nmost_clock_mhz 1980\nused_mib 500\ncompute_processes "
        "1\n"
        "gpm1 30\ngpm2 29\ngpm3 28\ngpm4 27\ngpm5 26\ngpm10 25\ngpm11 24\ngpm12 22.5\n");
  Json means = recorded_means("gpu.%");
  EXPECT_GE(means.at("gpu.1.power_w"), 77.5);
  means.erase("gpu.1.power_w");
  EXPECT_EQ(means, Json::parse(R"({"gpu.0.busy_pct": 12, "gpu.1.awake_share": 1, "gpu.1.busy_pct": 30,
    "gpu.1.clock_hz": 9e8, "gpu.1.dram_pct": 25, "gpu.1.fp32_pct": 22.5, "gpu.1.fp64_pct": 24, "gpu.1.integer_pct": 27,
    "gpu.1.memory_busy_pct": 8, "gpu.1.occupancy_pct": 28, "gpu.1.sm_pct": 29, "gpu.1.tensor_pct": 26})"));
}

TEST_F(RecordedActivity, ACardIsAwakeWhileAContextIsOpenOrItsClockIsStillUp) {
  for (const auto& [state, awake] :
       {std::pair{"clock_mhz 345\nused_mib 0", 0},
        {"clock_mhz 1980\nused_mib 0", 1},
        // A container sees only the memory of another's context, which a desktop's must not be taken for.
        {"clock_mhz 345\nused_mib 500", 1},
        {"clock_mhz 345\nused_mib 500\ngraphics_processes 2", 0}}) {
    write("card", fmt::format("most_clock_mhz 1980\ncompute_processes 0\n{}\n", state));
    EXPECT_EQ(recorded_means("gpu.%").at("gpu.0.awake_share"), awake) << state;
  }
}

TEST_F(RecordedActivity, NvmlIsNotStartedWithoutACardThatIsAwake) {
  add_card("0000:00:02.0", "i915");
  if (!std::filesystem::exists("/dev/nvidiactl") && !std::filesystem::exists("/dev/dxg")) {
    EXPECT_EQ(recorded_means("gpu.%"), Json::object());
  }
  add_card("0000:01:00.0", "nvidia", "suspended");
  const Json means = recorded_means("gpu.%");
  EXPECT_EQ(means.at("gpu.0.busy_pct"), 0);
  EXPECT_EQ(means.at("gpu.0.awake_share"), 0);
  EXPECT_FALSE(std::filesystem::exists(path("nvml.log")));
}

TEST_F(RecordedActivity, RaplSumsThePackagesAndTheMemoryWithoutTheirParts) {
  constexpr std::int64_t range_uj = 1'000'000'000'000;
  const auto counters = run_counters({{"intel-rapl:0", "package-0", 30, range_uj},
                                      {"intel-rapl:0:0", "core", 20, range_uj},
                                      {"intel-rapl:0:1", "dram", 5, range_uj},
                                      {"intel-rapl:1", "package-1", 20, range_uj},
                                      {"intel-rapl:2", "psys", 90, range_uj}});
  // A busy machine delays all the simulated counters alike, so their ratio is steadier than their watts.
  const Json means = recorded_means("%_w");
  EXPECT_NEAR(means.at("cpu.package_w").get<double>() / means.at("memory.dram_w").get<double>(), 10, 1.5);
  EXPECT_NEAR(means.at("cpu.package_w"), 50, 20);
}

TEST_F(RecordedActivity, CoversEveryRunOfAShortTask) {
  json_of({"measure", "--source", source(), "--window", "50ms", "--runs", "2", "--at-least", "300ms",
           "sleep 0.05"});
  const Json shares = rows(R"(
    SELECT (SELECT sum(min(a.end_s, p.end_s) - max(a.start_s, p.start_s)) FROM activity a
            WHERE counter = 'cpu.busy_threads' AND a.end_s > p.start_s AND a.start_s < p.end_s) / (p.end_s - p.start_s)
    FROM phases p WHERE p.end_s > p.start_s)");
  ASSERT_GE(shares.size(), 2);
  for (const Json& share : shares) {
    EXPECT_NEAR(share.at(0), 1, 1e-3);
  }
  EXPECT_EQ(rows("SELECT json_extract(machine, '$.gpu_counters') FROM campaigns")[0][0],
            R"({"0000:01:00.0":"0"})");
  EXPECT_EQ(number("SELECT count(*) FROM readings WHERE channel NOT IN ('MSG', 'P1')"), 0);
}

TEST_F(RecordedActivity, DoctorSaysWhatEachMissingCounterCosts) {
  write("card", "busy_pct 5\n");
  std::string lines;
  const Json findings = json_of({"doctor", "--source", source()}).at("findings");
  for (const Json& finding : findings) {
    if (finding.at("area") == "counters") {
      lines += fmt::format("{} {} -> {}\n", finding.at("status").get<std::string>(),
                           finding.at("what").get<std::string>(), finding.at("remedy").get<std::string>());
    }
  }
  EXPECT_THAT(lines, testing::ContainsRegex("ok cpu: [^\n]*busy_threads"));
  EXPECT_THAT(lines, HasSubstr("ok gpu.0: busy_pct"));
  EXPECT_THAT(lines,
              testing::ContainsRegex("absent no RAPL watts: [^\n]* A power model [^\n]* -> [^\n]*modprobe"));
  EXPECT_THAT(lines, HasSubstr("absent no GPM metrics of gpu.0"));
}

using ServiceActivity = ServiceTest;

TEST_F(ServiceActivity, IsRecordedOnlyWhileTheConfigurationAllows) {
  start_service("counters = false");
  start_sending();
  ASSERT_EQ(
      run({"run", "--loads", "cpu@2%", "--no-awake", "--no-repeat", "--blocks", "1", "--phase", "300ms"})
          .status,
      0);
  EXPECT_EQ(number("SELECT count(*) FROM activity"), 0);
  configure("counters = true");
  service->signal(SIGHUP);
  EXPECT_TRUE(await_rows("activity WHERE counter = 'cpu.busy_threads'"));
}

TEST(ActivityPeriod, GrowsWithTheCostOfASample) {
  EXPECT_EQ(ActivityFeed::period_for(200us, false), 2s);
  EXPECT_EQ(ActivityFeed::period_for(5ms, false), 10s);
  EXPECT_EQ(ActivityFeed::period_for(5ms, true), 250ms);
  EXPECT_EQ(ActivityFeed::period_for(1s, true), 1s);
}

}  // namespace
}  // namespace wattbench::test
