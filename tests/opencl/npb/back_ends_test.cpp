#include <sched.h>

#include <thread>

#include "base/text/text.hpp"
#include "machine/cores.hpp"
#include "opencl/npb/names.hpp"
#include "tests/support/sandbox.hpp"
#include "workloads/loads/load_set.hpp"

namespace wattbench::test {
namespace {

namespace fs = std::filesystem;

class NpbProgram : public Sandbox {
 protected:
  [[nodiscard]] Outcome npb(const std::string& arguments) const {
    return launch("wattbench-load", split("npb " + arguments, ' '))->wait();
  }

  /// PoCL's own cache would follow XDG_CACHE_HOME.
  void keep_programs_in(const fs::path& cache) {
    environment.push_back("XDG_CACHE_HOME=" + cache.string());
    environment.push_back("POCL_CACHE_DIR=" + path("pocl").string());
  }
};

class NpbClassS : public NpbProgram, public testing::WithParamInterface<const char*> {};

TEST_P(NpbClassS, VerifiesOnEveryBackEnd) {
  // A cache that cannot be used does no harm, and spares PoCL a second compilation.
  keep_programs_in("/dev/null");
  for (const std::string on :
       {"serial", "openmp --threads 3", "opencl --variant cpu", "opencl --variant gpu"}) {
    const Outcome outcome = npb(GetParam() + (" --class S --on " + on));
    ASSERT_EQ(outcome.status, 0) << on << ": " << outcome.err;
    const Json line = outcome.json();
    EXPECT_EQ(line["verified"], true);
    EXPECT_EQ(line["repeats"], 1);
    const double seconds = line["seconds"];
    EXPECT_NEAR(line["mops"].get<double>() * 1e6 * seconds / line["operations"].get<double>(), 1, 1e-9);
    if (on.starts_with("opencl")) {
      EXPECT_EQ(line["variant"], split(on, ' ').back());
      EXPECT_GT(line["kernel_seconds"], 0);
      EXPECT_LT(line["kernel_seconds"], 1.1 * seconds);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Each, NpbClassS, testing::ValuesIn(npb::benchmark_names),
                         [](const auto& info) { return info.param; });

TEST_F(NpbProgram, RepeatsForAsLongAsTheMeterAsks) {
  environment.push_back("WATTBENCH_START=" + write("start", "0.5\n").string());
  for (const std::string on : {"serial", "opencl"}) {
    const Json line = npb("is --on " + on).json();
    EXPECT_EQ(line["verified"], true);
    EXPECT_GT(line["repeats"], 1);
    EXPECT_LT(line["seconds"], 0.25);
  }
}

TEST_F(NpbProgram, ReusesABuiltProgramUnlessItIsDamaged) {
  keep_programs_in(path("cache"));
  ASSERT_EQ(npb("is --on opencl").status, 0);
  const fs::path entry = entries_of(path("cache/wattbench/opencl")).at(0);
  const auto built = fs::last_write_time(entry);
  EXPECT_EQ(npb("is --on opencl").status, 0);
  EXPECT_EQ(fs::last_write_time(entry), built);

  const std::uintmax_t damaged_bytes = fs::file_size(entry) - 1000;
  fs::resize_file(entry, damaged_bytes);
  EXPECT_EQ(npb("is --on opencl").status, 0);
  EXPECT_GT(fs::file_size(entry), damaged_bytes);
}

TEST_F(NpbProgram, SaysWhyItCannotRun) {
  keep_programs_in(path("cache"));
  const auto expect = [this](const std::string& arguments, int status, const std::string& text) {
    const Outcome outcome = npb(arguments);
    EXPECT_EQ(outcome.status, status) << arguments;
    EXPECT_EQ(outcome.out, "");
    EXPECT_THAT(outcome.err, HasSubstr(text));
  };
  expect("ep --on opencl --device 99", 2, "no OpenCL device 99");
  expect("is --on serial --tune tiles=4", 2, "bucket, tile");
  expect("is --on serial --tune tile=5000", 2, "power of two");
  if (launch("wattbench-load", {"devices"})->wait().out.starts_with("0  cpu")) {
    environment.emplace_back("POCL_MEMORY_LIMIT=1");
    expect("ft --class C --on opencl", 2, "too little device memory");
    environment.emplace_back("POCL_EXTRA_BUILD_FLAGS=-Dwords=+");
    expect("ep --on opencl", 1, "error: ");
  }
}

TEST_F(NpbProgram, OpenMpBindingDoesNotPutALoadOnOneCore) {
  environment.emplace_back("OMP_PROC_BIND=true");
  for (const std::string kernel : {"fma", "npb-is"}) {
    const auto load = launch("wattbench-load", {"run", kernel, "--threads=2"});
    ASSERT_TRUE(load->await_output("ready", test_timeout));
    for (const fs::path& thread : entries_of("/proc/" + std::to_string(load->pid()) + "/task")) {
      cpu_set_t allowed;
      ASSERT_EQ(sched_getaffinity(std::stoi(thread.filename()), sizeof allowed, &allowed), 0);
      EXPECT_EQ(CPU_COUNT(&allowed), usable_cores()) << kernel;
    }
  }
}

using NpbLoadAlone = Sandbox;

TEST_F(NpbLoadAlone, HoldsItsRateInOperations) {
  // The load runs whole steps of 28 Mop. At this rate, one step is 3 % of the work of the test.
  constexpr double asked_per_second = 3e8;
  for (const std::string name : {"cpu.npb-cg@300Mop/s", "gpu.npb-cg@300Mop/s"}) {
    LoadSet loads({parse_load(name)}, {});
    loads.size({{name, {.rate = asked_per_second}}}, {});
    const auto load = loads.prepare(name, 7, 3s);
    load->start();
    const Instant began = BootClock::now();
    std::this_thread::sleep_for(3s);
    load->request_stop();
    const double asked_operations = asked_per_second * to_seconds(BootClock::now() - began);
    const LoadReport report = load->finish();
    EXPECT_EQ(report.rate_unit, "op/s");
    EXPECT_EQ(report.work_unit, "op");
    EXPECT_NEAR(report.work / asked_operations, 1, 0.05) << name;
    EXPECT_NEAR(report.rate / asked_per_second, 1, 0.05) << name;
  }
}

}  // namespace
}  // namespace wattbench::test
