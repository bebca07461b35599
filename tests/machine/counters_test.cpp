// Each family of activity counters turns the kernel's totals into means. Except where a test says otherwise,
// /proc and /sys are simulated.
#include <fmt/core.h>
#include <linux/perf_event.h>
#include <unistd.h>

#include <ctime>
#include <random>
#include <thread>

#include "machine/counters/families/graphics_card.hpp"
#include "machine/counters/families/hardware_events.hpp"
#include "tests/support/sandbox.hpp"

namespace wattbench::test {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::Pair;

CounterValues means_of(CounterFamily& family, Seconds elapsed) {
  CounterValues values;
  family.read(elapsed, values);
  return values;
}

class CpuCounters : public Sandbox {
 protected:
  /// One CPU's line of /proc/stat, in hundredths of a second.
  static std::string line(int cpu, int idle, int waiting = 0, int stolen = 0) {
    return fmt::format("cpu{} 7 0 3 {} {} 0 0 {} 0 0\n", cpu, idle, waiting, stolen);
  }

  void set_stat(const std::string& lines) const {
    write("stat", "cpu  1 2 3 4 5 6 7 8 0 0\n" + lines + "intr 5 6\n");
  }

  void add_thread(int cpu, const std::string& siblings, int khz) const {
    write(fmt::format("sys/devices/system/cpu/cpu{}/topology/thread_siblings_list", cpu), siblings + "\n");
    write(fmt::format("sys/devices/system/cpu/cpu{}/cpufreq/scaling_cur_freq", cpu),
          fmt::format("{}\n", khz));
  }

  [[nodiscard]] std::unique_ptr<CounterFamily> open() const {
    return cpu_time_counters(path("stat"), path("sys"));
  }
};

TEST_F(CpuCounters, CountThreadsAndCoresAndWeightTheClockByBusyTime) {
  add_thread(0, "0,2", 3'000'000);
  add_thread(1, "1,3", 1'000'000);
  add_thread(2, "0,2", 3'000'000);
  add_thread(3, "1,3", 400'000);
  set_stat(line(0, 0) + line(1, 0) + line(2, 0) + line(3, 0));
  const auto family = open();
  // The first core has both threads busy. The second is busy half the time, and otherwise waits or is stolen.
  set_stat(line(0, 0) + line(1, 10, 20, 20) + line(2, 0) + line(3, 100));
  EXPECT_THAT(means_of(*family, 1s), ElementsAre(Pair("cpu.busy_cores", DoubleNear(1.5, 1e-9)),
                                                 Pair("cpu.busy_threads", DoubleNear(2.5, 1e-9)),
                                                 Pair("cpu.clock_hz", DoubleNear(6.5e9 / 2.5, 100))));
  set_stat(line(0, 100) + line(1, 110, 20, 20) + line(2, 100) + line(3, 200));
  EXPECT_THAT(means_of(*family, 1s), testing::Contains(Pair("cpu.clock_hz", DoubleNear(3e9, 100))));
  EXPECT_THAT(family->missing(), IsEmpty());
}

TEST_F(CpuCounters, AnOfflineCpuIsNeverTakenForABusyOne) {
  set_stat(line(0, 0) + line(1, 0));
  const auto family = open();
  set_stat(line(0, 75));
  EXPECT_THAT(means_of(*family, 1s), ElementsAre(Pair("cpu.busy_threads", DoubleNear(0.25, 1e-9))));
  set_stat(line(0, 175) + line(1, 3));
  EXPECT_NEAR(means_of(*family, 1s).at("cpu.busy_threads"), 0, 1e-9);
  set_stat(line(0, 275) + line(1, 3));
  EXPECT_NEAR(means_of(*family, 1s).at("cpu.busy_threads"), 1, 1e-9);
  EXPECT_EQ(family->missing().size(), 2);
}

TEST_F(CpuCounters, RoundingToTicksDoesNotAddUpToWork) {
  std::mt19937 random(7);
  std::uniform_real_distribution<double> length_s(0.002, 0.3);
  for (const double busy_share : {0.0, 0.01, 1.0}) {
    set_stat(line(0, 0));
    const auto family = open();
    double time_s = 0;
    double busy_s = 0;
    for (int sample = 0; sample < 300; ++sample) {
      const double elapsed_s = length_s(random);
      time_s += elapsed_s;
      set_stat(line(0, static_cast<int>(100 * time_s * (1 - busy_share))));
      busy_s += elapsed_s * means_of(*family, Seconds(elapsed_s)).at("cpu.busy_threads");
    }
    EXPECT_NEAR(busy_s, busy_share * time_s, 0.011) << busy_share;
  }
}

TEST_F(CpuCounters, ASandboxWhoseTimesAreZeroHasNone) {
  set_stat("cpu0 0 0 0 0 0 0 0 0 0 0\n");
  const auto family = open();
  EXPECT_THAT(means_of(*family, 1s), IsEmpty());
  EXPECT_EQ(family->missing().at(0).name, "CPU time");
}

TEST(RealCounters, SeeAtLeastTheCpuTimeOfThisProcess) {
  ActivitySampler sampler;
  const std::clock_t start = std::clock();
  while (std::clock() - start < CLOCKS_PER_SEC / 4) {
  }
  const ActivitySample sample = sampler.sample();
  const double threads = sample.values.at("cpu.busy_threads");
  EXPECT_GT(threads * to_seconds(sample.span.length()), 0.15);
  EXPECT_LE(threads, static_cast<double>(sysconf(_SC_NPROCESSORS_ONLN)));
  EXPECT_EQ(sampler.sample().span.start, sample.span.end);
  for (const auto& [name, value] : sample.values) {
    EXPECT_NE(counter_info(name).component, "") << name;
  }
}

TEST(RealCounters, PerfEventsAreSummedOverEveryCpu) {
  // The kernel's own clock counts the nanoseconds of each CPU, and stands in for a hardware event.
  const auto family = perf_event_counters({{"clock", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK},
                                           {"unknown", PERF_TYPE_SOFTWARE, 9999},
                                           {"switches", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES}});
  if (family->missing().at(0).name != "unknown") {
    GTEST_SKIP() << family->missing().at(0).reason;
  }
  const Instant before = BootClock::now();
  means_of(*family, 1s);
  std::this_thread::sleep_for(100ms);
  const CounterValues counts = means_of(*family, 1s);
  const double each_cpu_s = counts.at("clock") * 1e-9 / static_cast<double>(sysconf(_SC_NPROCESSORS_ONLN));
  EXPECT_GT(each_cpu_s, 0.099);
  EXPECT_LT(each_cpu_s, 1.01 * to_seconds(BootClock::now() - before));
  EXPECT_GE(counts.at("switches"), 1);
  EXPECT_FALSE(counts.contains("unknown"));
}

TEST(PerfEvents, AreScaledByTheShareOfTheSampleInWhichTheyWereCounted) {
  EXPECT_THAT(events_between({1000, 1000, {50, 7}}, {1400, 1100, {60, 9}}).value(), ElementsAre(40, 8));
  EXPECT_EQ(events_between({1000, 1000, {50}}, {1400, 1000, {50}}), std::nullopt);
}

class TrafficCounters : public Sandbox {
 protected:
  void set_drive(const std::string& folder, int requests, int sectors) const {
    const std::filesystem::path drive =
        write("sys/devices/" + folder + "/stat",
              fmt::format("  {0} 9 {1} 9  {0} 9 {2} 9 0 9 9\n", requests, sectors, 2 * sectors))
            .parent_path();
    std::filesystem::create_directories(path("sys/block"));
    std::error_code exists;
    std::filesystem::create_directory_symlink(drive, path("sys/block") / drive.filename(), exists);
  }

  void set_link(const std::string& name, int bytes) const {
    for (const auto& [file, count] : {std::pair{"rx_bytes", bytes},
                                      {"tx_bytes", 2 * bytes},
                                      {"rx_packets", bytes / 100},
                                      {"tx_packets", bytes / 50}}) {
      write(fmt::format("sys/class/net/{}/statistics/{}", name, file), fmt::format("{}\n", count));
    }
  }
};

TEST_F(TrafficCounters, CountOnlyLocalDrivesAsTheyComeAndGo) {
  set_drive("pci0/sda", 100, 1000);
  set_drive("virtual/dm-0", 100, 1000);
  const auto family = disk_counters(path("sys"));
  set_drive("pci0/sda", 110, 3000);
  set_drive("virtual/dm-0", 110, 3000);
  EXPECT_THAT(means_of(*family, 2s),
              ElementsAre(Pair("disk.sda.read_bytes_per_s", 512'000), Pair("disk.sda.requests_per_s", 10),
                          Pair("disk.sda.written_bytes_per_s", 1'024'000)));
  std::filesystem::remove(path("sys/block/sda"));
  set_drive("usb1/sdb", 5000, 90'000);
  EXPECT_THAT(means_of(*family, 10s), IsEmpty());
  set_drive("usb1/sdb", 5001, 90'001);
  EXPECT_EQ(means_of(*family, 1s).at("disk.sdb.read_bytes_per_s"), 512);
}

TEST_F(TrafficCounters, CountOnlyPhysicalInterfacesAndLeaveOutAReset) {
  set_link("lo", 0);
  EXPECT_EQ(network_counters(path("sys"))->missing().at(0).name, "network interfaces");
  write("sys/class/net/eth0/device/uevent", "");
  set_link("eth0", 5000);
  const auto family = network_counters(path("sys"));
  set_link("lo", 9000);
  set_link("eth0", 6000);
  EXPECT_THAT(means_of(*family, 500ms),
              ElementsAre(Pair("net.eth0.packets_per_s", 60), Pair("net.eth0.received_bytes_per_s", 2000),
                          Pair("net.eth0.sent_bytes_per_s", 4000)));
  set_link("eth0", 100);
  EXPECT_THAT(means_of(*family, 1s), IsEmpty());
  set_link("eth0", 300);
  EXPECT_EQ(means_of(*family, 1s).at("net.eth0.received_bytes_per_s"), 200);
}

class CardCounters : public Sandbox {
 protected:
  [[nodiscard]] std::unique_ptr<CounterFamily> open_card() const {
    write("card/gpu_busy_percent", "0\n");
    write("card/power/control", "auto\n");
    write("card/power/runtime_status", "active\n");
    return amd_card_counters({.number = "1", .folder = path("card")});
  }

  /// Returns how many samples in a row, of a second each, have counters or have none.
  static int seconds_while(bool has_counters, CounterFamily& card) {
    int seconds = 0;
    while (seconds < 200 && means_of(card, 1s).empty() != has_counters) {
      ++seconds;
    }
    return seconds;
  }
};

TEST_F(CardCounters, ACardThatCannotSleepIsAlwaysRead) {
  const auto card = open_card();
  EXPECT_EQ(seconds_while(true, *card), 200);
  write("card/gpu_busy_percent", "37\n");
  EXPECT_THAT(means_of(*card, 1s), ElementsAre(Pair("gpu.1.busy_pct", 37)));
}

TEST_F(CardCounters, AnIdleCardIsLeftAloneSoThatItCanSleep) {
  write("card/power/autosuspend_delay_ms", "5000\n");
  const auto card = open_card();
  EXPECT_EQ(seconds_while(true, *card), 10);
  EXPECT_NEAR(seconds_while(false, *card), 20, 2);
  EXPECT_NEAR(seconds_while(true, *card), 100, 1);

  write("card/gpu_busy_percent", "80\n");
  write("card/power/runtime_status", "suspended\n");
  EXPECT_THAT(means_of(*card, 1s), ElementsAre(Pair("gpu.1.busy_pct", 0)));
  write("card/power/runtime_status", "active\n");
  EXPECT_EQ(seconds_while(true, *card), 200);
}

TEST_F(CardCounters, ACardThatIsLeftAloneIsPresumedIdle) {
  write("card/power/autosuspend_delay_ms", "5000\n");
  const auto card = open_card();
  CounterValues presumed;
  means_of(*card, 1s);
  card->presume(presumed);
  EXPECT_THAT(presumed, testing::IsEmpty());
  seconds_while(true, *card);
  card->presume(presumed);
  EXPECT_THAT(presumed, ElementsAre(Pair("gpu.1.busy_pct", 0)));

  write("card/power/runtime_status", "suspended\n");
  ActivitySample sample{.values = means_of(*card, 1s)};
  card->presume(sample.presumed);
  EXPECT_THAT(with_presumed_values(sample).values,
              ElementsAre(Pair("gpu.1.busy_pct", 0), Pair("gpu.1.clock_hz", 0), Pair("gpu.1.power_w", 0)));
}

}  // namespace
}  // namespace wattbench::test
