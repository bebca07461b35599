
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <ctime>
#include <thread>

#include "base/os/process_stat.hpp"
#include "tests/support/sandbox.hpp"

namespace wattbench::test {
namespace {

using CpuUsageInCgroups = Sandbox;

TEST_F(CpuUsageInCgroups, SumsTheTopCgroupsAndKeepsTheTimeOfOneThatGoes) {
  const auto set = [&](const std::string& group, int usage_us) {
    write(group + "/cpu.stat", fmt::format("usage_usec {}\nuser_usec 7\n", usage_us));
  };
  set("init.scope", 10);
  set("user.slice", 5'000'000);
  set("machine.slice", 9'000'000);
  CpuUsage usage(folder);
  const Seconds before = usage.total();
  set("user.slice", 5'250'000);
  set("new.slice", 500'000);
  std::filesystem::remove_all(path("machine.slice"));
  EXPECT_NEAR((usage.total() - before).count(), 0.75, 1e-9);
}

Nanoseconds time_on(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return std::chrono::seconds(time.tv_sec) + Nanoseconds(time.tv_nsec);
}

TEST(CpuUsageAlone, AProgramThatSleepsThroughEveryTickIsCounted) {
  if (!std::filesystem::exists("/sys/fs/cgroup/cpuacct/release_agent") &&
      (std::filesystem::exists("/sys/fs/cgroup/cgroup.type") ||
       !std::filesystem::exists("/sys/fs/cgroup/init.scope"))) {
    GTEST_SKIP() << "the cgroups here do not cover the machine";
  }
  timespec resolution{};
  clock_getres(CLOCK_MONOTONIC_COARSE, &resolution);
  const Nanoseconds tick(resolution.tv_nsec);
  const Seconds machine_before = machine_cpu_time();
  const Nanoseconds own_before = time_on(CLOCK_THREAD_CPUTIME_ID);
  // Ticks fall on whole multiples of their period.
  for (const Nanoseconds end = time_on(CLOCK_MONOTONIC) + 1s; time_on(CLOCK_MONOTONIC) < end;) {
    std::this_thread::sleep_for(tick + tick / 10 - time_on(CLOCK_MONOTONIC) % tick);
    while (time_on(CLOCK_MONOTONIC) % tick < tick * 8 / 10) {
    }
  }
  const Seconds own = time_on(CLOCK_THREAD_CPUTIME_ID) - own_before;
  EXPECT_GT((machine_cpu_time() - machine_before) / own, 0.95);
}

}  // namespace
}  // namespace wattbench::test
