#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <csignal>
#include <set>
#include <thread>

#include "base/os/process_stat.hpp"
#include "base/text/error.hpp"
#include "machine/opencl_devices.hpp"
#include "tests/support/ports.hpp"
#include "tests/support/sandbox.hpp"
#include "workloads/loads/load_set.hpp"
#include "workloads/worker/pacer.hpp"

namespace wattbench::test {
namespace {

using testing::ThrowsMessage;

RC_GTEST_PROP(Pacer, HoldsItsRateWithoutAFixedCycle, (std::uint32_t seed)) {
  const double units_per_second = *rc::gen::inRange(1, 1'000'000);
  Pacer pacer(units_per_second, seed);
  double issued = 0;
  std::set<Nanoseconds> places_in_cycle;
  for (int slot = 0; slot < 500; ++slot) {
    const Pacer::Burst burst = pacer.next();
    RC_ASSERT(std::abs(issued - units_per_second * to_seconds(burst.release)) <= 1);
    issued += static_cast<double>(burst.units);
    places_in_cycle.insert(burst.release % 10ms / 1ms * 1ms);
  }
  RC_ASSERT(places_in_cycle.size() == 10U);
}

class LoadPaced : public Sandbox, public testing::WithParamInterface<const char*> {
 protected:
  LoadPaced() {
    site.disks["scratch"] = folder;
    site.peers["near"] = {"127.0.0.1", reserved_port()};
  }

  Site site;
};

std::string name_of_load(const testing::TestParamInfo<const char*>& info) {
  std::string name = info.param;
  std::ranges::replace_if(name, [](char letter) { return std::isalnum(letter) == 0; }, '_');
  return name;
}

using DiskLoadAlone = LoadPaced;

TEST_F(DiskLoadAlone, OneThatDiesIsAFailure) {
  for (const auto& [name, program] : {std::pair{"cpu", "stress-ng"},
                                      {"memory@200MB/s", "wattbench-load"},
                                      {"disk@5MB/s", "fio"},
                                      {"net.loopback@20Mbit/s", "iperf3"}}) {
    LoadSet loads({parse_load(name)}, site);
    loads.size({{name, {.rate = name == std::string("cpu") ? 10 : 2e7}}}, {});
    const auto load = loads.prepare(name, 1, 10s);
    load->start();
    for (const int pid : descendants(getpid(), program)) {
      kill(pid, SIGKILL);
      ASSERT_TRUE(eventually([pid] { return !is_running(pid); }));
    }
    load->request_stop();
    EXPECT_THAT([&] { load->finish(); }, ThrowsMessage<Failure>(HasSubstr(program))) << name;
  }
}

TEST_F(LoadPaced, APeerThatRefusesIsNamed) {
  LoadSet loads({parse_load("net@10Mbit/s")}, site);
  EXPECT_THAT([&] { loads.size({}, {}); }, ThrowsMessage<Failure>(HasSubstr("iperf3 -s")));
}

TEST_F(LoadPaced, ACombinationFitsBelowSaturation) {
  LoadSet loads({parse_load("cpu@30%"), parse_load("cpu.fft@50%"), parse_load("cpu.fft@70%")}, site);
  loads.size({}, {});
  EXPECT_TRUE(loads.fit_together({parse_load("cpu@30%"), parse_load("cpu.fft@50%")}));
  EXPECT_FALSE(loads.fit_together({parse_load("cpu@30%"), parse_load("cpu.fft@70%")}));
}

using Catalogue = Sandbox;

TEST_F(Catalogue, WhatIsNotTheRealComponentSaysSo) {
  if (const Json devices = launch("wattbench-load", {"devices", "--json"})->wait().json()["devices"];
      devices.at(0)["type"] != "cpu") {
    GTEST_SKIP() << "this machine has a GPU";
  }
  const DefaultLoads defaults = default_loads({.disks = {{"default", folder}}});
  EXPECT_THAT(load_names(defaults.loads), testing::ElementsAre("cpu", "memory", "disk", "net.loopback"));
  EXPECT_THAT(defaults.omissions, testing::ElementsAre(HasSubstr("only OpenCL device is the CPU")));
  EXPECT_THAT(
      LoadSet({parse_load("gpu"), parse_load("net.loopback")}, {}).caveats(),
      testing::ElementsAre(testing::Property(&Warning::text, HasSubstr("runs on the CPU")),
                           testing::Property(&Warning::text, HasSubstr("does not exercise the NIC"))));
}

TEST_F(Catalogue, EachKindOfGpuWorkRunsOrSaysWhyItCannot) {
  const OpenClDevice device = opencl_devices().at(0);
  for (const std::string kind : {"double", "integer", "narrow", "update", "cache", "tensor"}) {
    const LoadSpec load = parse_load("gpu." + kind + "@max");
    if ((kind == "tensor" && !device.has_tensor_cores) || (kind == "double" && !device.has_double)) {
      EXPECT_THAT([&] { make_driver(load, {}); }, ThrowsMessage<InputError>(HasSubstr(device.name)));
    } else {
      EXPECT_GT(make_driver(load, {})->size({.share = 1, .is_flat_out = true}, {}).maximum.value(), 0)
          << kind;
    }
  }
}

using LoadAlone = LoadPaced;

// A load that keeps step with the kernel's tick is miscounted by up to a core for as long as it runs, and its
// phases are then repeated as disturbed. Whether it does so is settled as it starts, so it starts often.
TEST_P(LoadAlone, TheMachineIsAsBusyAsTheLoadSays) {
  const std::string name = GetParam();
  LoadSet loads({parse_load(name)}, site);
  loads.size({}, {});
  constexpr std::uint32_t starts = 5;
  std::vector<double> miscounted_shares;
  for (std::uint32_t seed = 1; seed <= starts; ++seed) {
    const auto load = loads.prepare(name, seed, 1s);
    load->start();
    const Instant began = BootClock::now();
    const Seconds busy_before = machine_cpu_time();
    std::this_thread::sleep_for(600ms);
    const double busy_cores = (machine_cpu_time() - busy_before) / (BootClock::now() - began);
    load->request_stop();
    const LoadReport report = load->finish();
    miscounted_shares.push_back(busy_cores / (report.cpu_time / report.elapsed) - 1);
  }
  // Other programs can only add to the count, and a load in step is more often missed than overcounted.
  EXPECT_THAT(miscounted_shares, testing::Each(testing::Gt(-0.6)));
}

INSTANTIATE_TEST_SUITE_P(Each, LoadAlone, testing::Values("net.loopback@3Gbit/s", "cpu.fma@15%"),
                         name_of_load);

}  // namespace
}  // namespace wattbench::test
