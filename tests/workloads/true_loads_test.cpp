// Each load must be what it says: at its level, on its device, and without other work beside it.
#include <fmt/core.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <algorithm>
#include <set>
#include <utility>

#include "base/text/text.hpp"
#include "machine/cores.hpp"
#include "machine/counters/traffic.hpp"
#include "tests/support/sandbox.hpp"
#include "workloads/loads/drivers/scratch_file.hpp"
#include "workloads/loads/load_cores.hpp"

namespace wattbench::test {
namespace {

/// Short campaigns of the real program, with scripts that can stand between it and its tools.
class TrueLoadPaced : public Sandbox {
 protected:
  TrueLoadPaced() {
    environment.push_back(fmt::format("PATH={}:{}", path("tools").string(), secure_getenv("PATH")));
  }

  /// The script finds the real tool in $real.
  void wrap(const std::string& tool, const std::string& script) const {
    const std::string text =
        fmt::format("#!/bin/bash\nreal={}\n{}\n", find_program(tool, tool).string(), script);
    std::filesystem::permissions(write("tools/" + tool, text), std::filesystem::perms::owner_all);
  }

  /// `more` is the rest of the plan.
  [[nodiscard]] Words campaign(const std::string& loads,
                               const std::string& more = "blocks = 1\ncombinations = []") const {
    return {"run",       write("plan.toml", "awake = false\nrepeat_disturbed = false\nphase = '1s'\n" + more),
            "--source",  source(),
            "--channel", "P1",
            "--lag",     "30ms",
            "--window",  "100ms",
            "--loads",   loads};
  }

  [[nodiscard]] double metric(const std::string& load, const std::string& name) const {
    return number(
        fmt::format("SELECT max(value) FROM phase_loads WHERE load = '{}' AND metric = '{}'", load, name));
  }

  [[nodiscard]] double cores_used_by(const std::string& load) const {
    return metric(load, "cpu_time") / metric(load, "elapsed");
  }

  [[nodiscard]] std::vector<std::string> lines_of(const std::string& file) const {
    return split(trim(read_text(path(file)).value_or("")), '\n');
  }

  std::unique_ptr<Program> meter = start_meter(fmt::format("period = '100ms'\nwatch = {}\n", getpid()));
};

using TrueLoadAlone = TrueLoadPaced;

TEST_F(TrueLoadAlone, AllLevelsOfALoadAreSharesOfOneMaximum) {
  json_of(campaign("memory@2%,memory@4%,disk@2%,disk.read@6%"));
  EXPECT_NEAR(metric("memory@4%", "asked_rate") / metric("memory@2%", "asked_rate"), 2, 1e-9);
  EXPECT_NEAR(metric("disk.read@6%", "asked_rate") / metric("disk@2%", "asked_rate"), 3, 1e-9);
}

TEST_F(TrueLoadPaced, StressNgIsPacedAlikeAloneAndInCompany) {
  wrap("stress-ng", R"([ $1 = --cpu ] && echo $8 >>slices; exec $real "$@")");
  json_of(campaign("cpu@5%,cpu.fma@5%", "blocks = 2"));
  const std::vector<std::string> slices = lines_of("slices");
  ASSERT_EQ(slices.size(), 4);
  EXPECT_EQ(slices[0], slices[1]);
  EXPECT_EQ(slices[2], slices[3]);
}

TEST_F(TrueLoadAlone, FioDoesNotSpinAfterALateWakeUpAtItsStart) {
  // This much timer slack makes fio's first sleeps late, as a busy moment does by chance.
  wrap("fio", R"(echo 3000000 >/proc/$$/timerslack_ns; exec $real "$@")");
  json_of(campaign("disk@20MB/s"));
  EXPECT_NEAR(metric("disk@20MB/s", "rate"), 20e6, 2e6);
  EXPECT_LT(cores_used_by("disk@20MB/s"), 0.12);
}

TEST_F(TrueLoadPaced, AnIperfThatWouldSpinIsPacedBelowItsOwnLimit) {
  // Version 3.16 busy-waits whenever it is ahead of --bitrate.
  wrap("iperf3", R"sh([ $1 = --version ] && exec echo 'iperf 3.16 (cJSON 1.7.15)'
                      printf '%s\n' "$@" | sed -n s/--bitrate=//p >>limits; exec $real "$@")sh");
  json_of(campaign("net.loopback@100Mbit/s"));
  EXPECT_THAT(lines_of("limits"), testing::Each("200000000"));
  EXPECT_NEAR(metric("net.loopback@100Mbit/s", "rate"), 100e6, 15e6);
  EXPECT_LT(cores_used_by("net.loopback@100Mbit/s"), 0.2);
}

TEST_F(TrueLoadAlone, ADiskLoadRunsWhereTheDrivesCountersAreHidden) {
  environment.push_back("WATTBENCH_SYSFS=" + path("empty").string());
  json_of(campaign("disk@5MB/s"));
  EXPECT_NEAR(metric("disk@5MB/s", "rate"), 5e6, 1e6);
}

TEST_F(TrueLoadAlone, AToolThatSpinsAllTheSameIsRefused) {
  // With a timer slack of 30 ms, fio concludes that it must spin through every pause.
  wrap("fio", R"(echo 30000000 >/proc/$$/timerslack_ns; LD_PRELOAD= exec $real "$@")");
  const Outcome outcome = run(campaign("disk@20MB/s"));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("fio busy-waited"));
}

TEST_F(TrueLoadAlone, ADiskLoadThatACacheServesIsRefused) {
  if (!ScratchFile(folder).is_counted_by_drives()) {
    GTEST_SKIP() << "the drives' counters are hidden here";
  }
  // This is what a file system does when it ignores a request for direct I/O.
  wrap("fio", R"(exec $real "${@/--direct=1/--invalidate=0}")");
  const Outcome outcome = run(campaign("disk"));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("drives counted only"));
}

TEST_F(TrueLoadAlone, AnOverlayIsADiskOnlyIfItLiesOnOne) {
  const auto run_on_overlay = [&](const std::string& first) {
    Words line{
        "-rm",
        "sh",
        "-c",
        "mkdir -p base merged && " + first +
            " && mkdir base/lower base/upper base/work && mount -t overlay overlay -o "
            R"(lowerdir=base/lower,upperdir=base/upper,workdir=base/work merged || exit 77; exec "$@" --disk merged)",
        "sh",
        "wattbench"};
    std::ranges::copy(campaign("disk@20MB/s"), std::back_inserter(line));
    return launch("unshare", line)->wait();
  };
  const Outcome in_memory = run_on_overlay("mount -t tmpfs -o size=1g tmpfs base");
  if (in_memory.status == 77 || in_memory.err.starts_with("unshare:")) {
    GTEST_SKIP() << "users may not mount an overlay here: " << in_memory.err;
  }
  EXPECT_EQ(in_memory.status, 2);
  // Before Linux 6.6, tmpfs refuses direct I/O outright.
  EXPECT_THAT(in_memory.err,
              testing::AnyOf(HasSubstr("do not reach a drive"), HasSubstr("not allow direct I/O")));
  const Outcome on_disk = run_on_overlay("true");
  EXPECT_EQ(on_disk.status, 0) << on_disk.err;
  environment.push_back("WATTBENCH_SYSFS=" + path("empty").string());
  EXPECT_EQ(run_on_overlay("mount -t tmpfs -o size=1g tmpfs base").status, 2) << "with the counters hidden";
}

TEST_F(TrueLoadAlone, ACpuLevelIsAShareOfTheCgroupsQuota) {
  write("sys/fs/cgroup/cpu.max", "50000 100000\n");
  environment.push_back("WATTBENCH_SYSFS=" + path("sys").string());
  json_of(campaign("cpu@40%"));
  EXPECT_NEAR(cores_used_by("cpu@40%"), 0.2, 0.06);
  EXPECT_NEAR(metric("cpu@40%", "rate"), 40, 12);
}

/// The lowest of the CPUs that this process may use.
std::size_t first_allowed_cpu() {
  cpu_set_t allowed{};
  sched_getaffinity(0, sizeof allowed, &allowed);
  std::size_t cpu = 0;
  while (CPU_ISSET(cpu, &allowed) == 0) {
    ++cpu;
  }
  return cpu;
}

TEST_F(TrueLoadAlone, EveryToolKeepsToThePerformanceCores) {
  const std::size_t fast = first_allowed_cpu();
  write("sys/devices/cpu_atom/cpus", fmt::format("{}-1023\n", fast + 1));
  environment.push_back("WATTBENCH_SYSFS=" + path("sys").string());
  for (const char* tool : {"stress-ng", "fio", "iperf3"}) {
    wrap(tool, R"([ $1 = --version ] || grep Cpus_allowed_list /proc/$$/status >>masks; exec $real "$@")");
  }
  json_of(campaign("cpu@10%,disk@5MB/s,net.loopback@20Mbit/s"));
  EXPECT_GE(lines_of("masks").size(), 4);
  EXPECT_THAT(lines_of("masks"), testing::Each(fmt::format("Cpus_allowed_list:\t{}", fast)));
}

using LoadCoresInSysfs = Sandbox;

TEST_F(LoadCoresInSysfs, OnlyMuchSlowerCoresAreLeftOut) {
  const auto capacity_with = [&](const std::string& attribute, int first, int others) {
    const std::string root = fmt::format("sys-{}", others);
    for (std::size_t cpu = 0; std::cmp_less(cpu, sysconf(_SC_NPROCESSORS_CONF)); ++cpu) {
      write(fmt::format("{}/devices/system/cpu/cpu{}/{}", root, cpu, attribute),
            std::to_string(cpu == first_allowed_cpu() ? first : others));
    }
    return load_cores(path(root)).capacity;
  };
  EXPECT_EQ(capacity_with("cpu_capacity", 1024, 414), 1);
  EXPECT_EQ(capacity_with("cpufreq/cpuinfo_max_freq", 5'100'000, 3'300'000), 1);
  EXPECT_EQ(capacity_with("cpufreq/cpuinfo_max_freq", 5'750'000, 5'250'000), usable_cores());
  write("unlimited/fs/cgroup/cpu.max", "max 100000\n");
  EXPECT_EQ(load_cores(path("unlimited")).capacity, usable_cores());
  EXPECT_EQ(load_cores(path("unlimited")).caveat, "");
}

class DrivesInSysfs : public Sandbox {
 protected:
  void count(const std::string& device, int sectors) const {
    const std::filesystem::path drive =
        write("devices/" + device + "/stat", fmt::format("1 0 {} 0 1 0 {} 0\n", sectors, 2 * sectors))
            .parent_path();
    write("devices/" + device + "/queue/rotational", drive.filename() == "sdc" ? "0\n" : "1\n");
    std::filesystem::create_directories(path("block"));
    std::error_code exists;
    std::filesystem::create_symlink(drive, path("block") / drive.filename(), exists);
  }

  [[nodiscard]] DriveTraffic after_traffic_on(const Words& devices) const {
    for (const std::string& device : devices) {
      count(device, 1000);
    }
    DriveTraffic traffic(folder);
    for (const std::string& device : devices) {
      count(device, 1002);
    }
    return traffic;
  }
};

TEST_F(DrivesInSysfs, OnlyLocalHardwareCounts) {
  const DriveTraffic traffic =
      after_traffic_on({"virtual/block/dm-0", "virtual/block/md0", "virtual/block/zram0",
                        "virtual/block/loop0", "rbd/0/block/rbd0",
                        "platform/host3/session1/target3:0:0/3:0:0:0/block/sdx", "pci0/nvme/nvme0/nvme0n1"});
  EXPECT_EQ(traffic.read_bytes(), 1024);
  EXPECT_EQ(traffic.written_bytes(), 2048);
}

TEST_F(DrivesInSysfs, CountersThatAreHiddenOrOffProveNothing) {
  EXPECT_FALSE(DriveTraffic(folder).counts_every_drive());
  EXPECT_TRUE(after_traffic_on({"pci0/ata1/block/sda"}).counts_every_drive());
  write("devices/pci0/ata1/block/sda/queue/iostats", "0\n");
  EXPECT_FALSE(DriveTraffic(folder).counts_every_drive());
}

TEST_F(DrivesInSysfs, TheCachesOfTheDrivesThatAnswerAddUp) {
  EXPECT_EQ(after_traffic_on({"pci0/ata3/block/sdc", "pci0/virtio1/block/vda"}).cache_bytes(), 0);
  write("devices/pci0/virtio2/block/sde/device/vendor", "QEMU\n");
  write("devices/pci0/usb1/block/sdf/removable", "1\n");
  EXPECT_EQ(after_traffic_on({"pci0/virtio2/block/sde", "pci0/usb1/block/sdf"}).cache_bytes(), 0);
  EXPECT_EQ(after_traffic_on({"pci0/ata1/block/sda"}).cache_bytes(), 512ULL << 20U);
  EXPECT_EQ(after_traffic_on({"pci0/ata1/block/sda", "pci0/ata2/block/sdb"}).cache_bytes(), 1ULL << 30U);
  std::filesystem::create_directories(path("devices/pci0/raid"));
  std::filesystem::create_symlink("../../bus/pci/drivers/megaraid_sas", path("devices/pci0/raid/driver"));
  EXPECT_EQ(after_traffic_on({"pci0/raid/host0/block/sdd"}).cache_bytes(), 8ULL << 30U);
}

TEST_F(TrueLoadAlone, ASlowDiskLoadDoesNotReadTheSameBytesInEachPhase) {
  wrap("fio",
       R"([ $1 = --version ] || echo $(printf '%s\n' "$@" | grep -- --offset) . >>offsets; exec $real "$@")");
  json_of(campaign("disk@5MB/s", "blocks = 2"));
  const std::vector<std::string> offsets = lines_of("offsets");
  // A disturbed phase is run again, so there may be more than the trial and two phases.
  EXPECT_GE(offsets.size(), 3);
  EXPECT_EQ(std::set(offsets.begin(), offsets.end()).size(), offsets.size()) << join(offsets);
}

using NicsInSysfs = Sandbox;

TEST_F(NicsInSysfs, OnlyTrafficThatABridgeCountedAndNoNicDidHasStayedInside) {
  const auto has_bypassed = [&](int nic_bytes, int bridge_bytes, Seconds elapsed) {
    write("class/net/eth0/statistics/tx_bytes", "5000");
    write("class/net/docker0/statistics/tx_bytes", "7000");
    const NicTraffic traffic(folder);
    write("class/net/eth0/statistics/tx_bytes", std::to_string(5000 + nic_bytes));
    write("class/net/docker0/statistics/tx_bytes", std::to_string(7000 + bridge_bytes));
    return traffic.has_bypassed_nics(1000, elapsed);
  };
  write("class/net/docker0/bridge/stp_state", "0");
  EXPECT_FALSE(has_bypassed(0, 1000, 10s)) << "no NIC is visible";
  write("class/net/eth0/device/vendor", "0x8086");
  EXPECT_TRUE(has_bypassed(10, 1000, 10s));
  EXPECT_FALSE(has_bypassed(500, 1000, 4s)) << "the NIC is on the bridge, and its counter is late";
  EXPECT_FALSE(has_bypassed(0, 1000, 1s)) << "the NIC's counter may not have moved yet";
  EXPECT_FALSE(has_bypassed(0, 0, 10s)) << "the traffic left a container by a virtual interface";
}

}  // namespace
}  // namespace wattbench::test
