// Each load must hold the rate in its name. Its own report is checked, and so is what the kernel counted,
// against this test's clock. The loads run alone, because another test's load could take their core or drive.
#include <unistd.h>

#include <algorithm>
#include <thread>

#include "machine/cores.hpp"
#include "machine/counters/activity.hpp"
#include "tests/support/ports.hpp"
#include "tests/support/sandbox.hpp"
#include "workloads/loads/load_cores.hpp"
#include "workloads/loads/load_set.hpp"

namespace wattbench::test {
namespace {

/// A load may be late by about 100 ms in the 2 s for which it is watched.
constexpr double rate_tolerance = 0.05;

struct Observation {
  LoadSize size;
  LoadReport report;
  /// The work that the load reported, for each second of this test's clock.
  double work_per_s = 0;
  /// The CPU time and the disk and network traffic come from the kernel. The kernel does not count memory
  /// traffic, so that comes from the running total that the load keeps apart from its report.
  Utilisation counted;
};

class LoadRateAlone : public Sandbox {
 protected:
  /// Runs a load for 2 s, and checks that it leaves no file or process behind.
  [[nodiscard]] Observation observe(const std::string& name) const {
    const std::uint16_t port = reserved_port();
    const auto peer = launch("iperf3", {"-s", "-B", "127.0.0.1", "-p", std::to_string(port), "--forceflush"});
    EXPECT_TRUE(peer->await_output("listening", test_timeout));
    LoadSet loads({parse_load(name)},
                  {.disks = {{"scratch", folder}}, .peers = {{"near", {"127.0.0.1", port}}}});
    loads.size({}, {});
    Observation seen{.size = loads.sizes().at(name)};
    {
      const auto load = loads.prepare(name, 7, 2s);
      load->start();
      const Instant began = BootClock::now();
      ActivityProbe probe(getpid());
      std::this_thread::sleep_for(2s);
      seen.counted = probe.sample(all_processes());
      EXPECT_TRUE(std::filesystem::is_empty(folder));
      load->request_stop();
      const double elapsed_s = to_seconds(BootClock::now() - began);
      seen.report = load->finish();
      seen.work_per_s = seen.report.work / elapsed_s;
    }
    EXPECT_EQ(seen.report.load, name);
    EXPECT_THAT(descendants(getpid(), ""), testing::ElementsAre(peer->pid()));
    return seen;
  }

  static void expect_rate(const Observation& seen, double rate) {
    EXPECT_NEAR(seen.report.asked_rate.value_or(0) / rate, 1, 1e-9);
    EXPECT_NEAR(seen.report.rate / rate, 1, rate_tolerance);
    EXPECT_NEAR(seen.work_per_s / rate, 1, rate_tolerance);
  }

  /// The share of the cores that loads may use.
  static double busy_share(const Observation& seen) {
    return seen.counted.cpu_share * usable_cores() / load_cores().capacity;
  }
};

struct CountedLoad {
  std::string name;
  double rate = 0;
  double Utilisation::* count = nullptr;
};

class CountedRateAlone : public LoadRateAlone, public testing::WithParamInterface<CountedLoad> {};

TEST_P(CountedRateAlone, IsWhatTheNameSays) {
  const auto& [name, rate, count] = GetParam();
  const Observation seen = observe(name);
  expect_rate(seen, rate);
  EXPECT_NEAR(seen.counted.*count / rate, 1, rate_tolerance);
}

INSTANTIATE_TEST_SUITE_P(
    Each, CountedRateAlone,
    testing::Values(CountedLoad{"memory@500MB/s", 500e6, &Utilisation::memory_bytes_per_s},
                    CountedLoad{"disk@20MB/s", 20e6, &Utilisation::disk_bytes_per_s},
                    CountedLoad{"disk.write:scratch@10MB/s", 10e6, &Utilisation::disk_bytes_per_s},
                    CountedLoad{"disk.random@2MB/s", 2e6, &Utilisation::disk_bytes_per_s},
                    CountedLoad{"net.loopback@100Mbit/s", 100e6, &Utilisation::net_bits_per_s},
                    CountedLoad{"net:near@10MB/s", 80e6, &Utilisation::net_bits_per_s},
                    CountedLoad{"net.receive@50Mbit/s", 50e6, &Utilisation::net_bits_per_s}),
    [](const auto& each) {
      std::string name = each.param.name;
      std::ranges::replace_if(name, [](char letter) { return std::isalnum(letter) == 0; }, '_');
      return name;
    });

TEST_F(LoadRateAlone, AShareIsThatPartOfTheMeasuredMaximum) {
  for (const auto& [name, share] :
       {std::pair{"cpu.fma@10%", 0.1}, {"gpu.compute@20%", 0.2}, {"awake.gpu", 0.05}}) {
    SCOPED_TRACE(name);
    const Observation seen = observe(name);
    expect_rate(seen, share * seen.size.maximum.value());
  }
}

// stress-ng paces itself by its own reading of the clock, so it is allowed twice the usual error.
TEST_F(LoadRateAlone, ABusyShareIsTheCpuTimeThatTheKernelCounts) {
  const double capacity = load_cores().capacity;
  // A memory stressor cannot be paced, so it gets a whole number of cores.
  const double whole_cores_share = std::max(1.0, std::round(capacity / 4)) / capacity;
  for (const auto& [name, share] : {std::pair{"cpu.fft@25%", 0.25}, {"memory.memcpy", whole_cores_share}}) {
    SCOPED_TRACE(name);
    const Observation seen = observe(name);
    EXPECT_NEAR(busy_share(seen) / share, 1, 2 * rate_tolerance);
    EXPECT_NEAR(seen.report.rate / (100 * share), 1, 2 * rate_tolerance);
  }
}

TEST_F(LoadRateAlone, FlatOutKeepsTheCoresBusy) {
  const Observation seen = observe("cpu.fma@max");
  EXPECT_EQ(seen.report.asked_rate, std::nullopt);
  EXPECT_GT(busy_share(seen), 0.8);
  EXPECT_NEAR(seen.report.rate / seen.work_per_s, 1, rate_tolerance);
}

TEST_F(LoadRateAlone, FlatOutOnAGpuIsNotPaced) {
  const Observation seen = observe("gpu.memory:0@max");
  EXPECT_EQ(seen.report.asked_rate, std::nullopt);
  EXPECT_NEAR(seen.report.rate / seen.work_per_s, 1, rate_tolerance);
  // The maximum comes from an earlier trial. Memory bandwidth varies this much from run to run on a shared
  // host.
  EXPECT_GT(seen.work_per_s, 0.7 * seen.size.maximum.value());
}

}  // namespace
}  // namespace wattbench::test
