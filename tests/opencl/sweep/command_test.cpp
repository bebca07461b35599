#include <thread>

#include "base/text/text.hpp"
#include "machine/cores.hpp"
#include "opencl/sweep/description/built_in.hpp"
#include "opencl/sweep/runners/runner.hpp"
#include "opencl/sweep/runners/values.hpp"
#include "tests/support/sandbox.hpp"

namespace wattbench::test {
namespace {

class SweepAlone : public Sandbox {
 protected:
  SweepAlone() {
    for (const char* name : {"saxpy.cl", "saxpy.toml"}) {
      write(name, read_text(std::filesystem::path(PROJECT_FOLDER) / "docs/examples" / name).value());
    }
  }

  void edit(const std::string& file, const std::string& from, const std::string& to) const {
    std::string text = read_text(path(file)).value();
    write(file, text.replace(text.find(from), from.size(), to));
  }

  /// Of the user's kernel at one point, which must fail.
  [[nodiscard]] std::string complaint() const {
    const Outcome outcome =
        run({"sweep", "saxpy.cl", "--global=64", "--local=64", "--cores=all", "--runs=1"});
    EXPECT_EQ(outcome.status, 1);
    return outcome.out + outcome.err;
  }

  static double figure(const Json& task, const char* name) { return task.at("figures").at(name).at("value"); }
};

using Sweep = SweepAlone;

TEST_F(SweepAlone, RunsEveryBuiltInOnEveryBackEndAndExplainsItAgainLater) {
  const Json results = json_of(
      {"sweep", "integrate", "matmul", "stream", "--global=24", "--local=8", "--cores=all", "--runs=1"});
  ASSERT_GE(results["tasks"].size(), 9);
  for (const Json& task : results["tasks"]) {
    SCOPED_TRACE(task.dump());
    EXPECT_EQ(task["runs"], 1);
    EXPECT_FALSE(task["figures"].contains("joules"));
    if (task["parameters"]["kernel"] == "matmul") {
      EXPECT_NEAR(figure(task, "speed") * figure(task, "seconds"), 2 * 192 * 192 * 192, 1);
    }
    if (task["parameters"]["on"] == "opencl") {
      EXPECT_NEAR(figure(task, "kernel_seconds") + figure(task, "transfer_seconds"), figure(task, "seconds"),
                  1e-9);
    }
  }
  EXPECT_EQ(results["findings"][0]["kind"], "fastest");
  EXPECT_EQ(json_of({"results"})["findings"], results["findings"]);
  EXPECT_EQ(run({"export", "--format", "json", "-o", "-"}).json()["results"][0]["findings"],
            results["findings"]);
  EXPECT_THAT(run({"results"}).out, HasSubstr("At global size 24 (matrices of 192 x 192), the fastest is"));
}

TEST_F(SweepAlone, KeepsTheWorkToTheCoresAskedFor) {
  if (usable_cores() < 2) {
    GTEST_SKIP() << "needs two cores";
  }
  const Json results = json_of({"sweep", "--global=16Ki", "--on=openmp,opencl", "--cores=1",
                                "--fission=counts,equally,pin", "--runs=1"});
  for (const Json& task : results["tasks"]) {
    if (task["parameters"]["device_type"] == "cpu") {
      EXPECT_EQ(figure(task, "cores"), 1) << task;
      EXPECT_LT(figure(task, "busy_cores"), 1.25) << task;
    }
  }
}

TEST_F(SweepAlone, PinsToADomainWhereTheDriverCannotDivideByIt) {
  if (usable_cores() != static_cast<int>(std::thread::hardware_concurrency()) || usable_cores() < 2) {
    GTEST_SKIP() << "needs the machine's first two cores";
  }
  environment.insert(environment.end(), {"HWLOC_SYNTHETIC=pack:2 numa:1 core:1 pu:1", "HWLOC_THISSYSTEM=1"});
  const Outcome outcome =
      run({"sweep", "--global=16Ki", "--on=opencl", "--cores=numa,numa:2,numa:3", "--runs=1", "--json"});
  Json tasks = outcome.json()["tasks"];
  ASSERT_GE(tasks.size(), 3);
  tasks.erase(tasks.begin(), tasks.end() - 3);
  EXPECT_EQ(figure(tasks[0], "pinned_instead"), 1);
  EXPECT_EQ(figure(tasks[0], "cores"), 1);
  EXPECT_LT(figure(tasks[0], "busy_cores"), 1.25);
  EXPECT_EQ(figure(tasks[1], "cores"), 2);
  EXPECT_THAT(tasks[2]["failures"].dump(), HasSubstr("needs 3 NUMA nodes, and hwloc finds 2"));
}

TEST_F(SweepAlone, RunsTheRestBesidePointsThatCannotRun) {
  const Outcome outcome =
      run({"sweep", "saxpy.cl", "--global=1Mi", "--local=48,64,1Mi", "--cores=all", "--runs=1"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out, HasSubstr("the local size 48 does not divide the global size 1048576"));
  EXPECT_THAT(outcome.out, HasSubstr("refused the local size 1048576"));
  EXPECT_GT(
      figure(row_of(json_of({"results"})["tasks"], "saxpy.cl global=1048576 opencl:0 local=64 cores=all"),
             "speed"),
      0);
  EXPECT_THAT(run({"sweep", "matmul", "--global=1Mi", "--cores=all", "--runs=1"}).out,
              testing::AllOf(HasSubstr("too little device memory"), HasSubstr("too little memory")));
}

TEST_F(SweepAlone, SaysWhatIsWrongWithAUsersKernel) {
  edit("saxpy.cl", "+= a", "-= a");
  EXPECT_THAT(complaint(), HasSubstr("wrong result: element 1 of argument 3 is -1.5, where 3.5 is expected"));
  edit("saxpy.cl", "float a", "int a");
  EXPECT_THAT(complaint(), HasSubstr("argument 1 (a) is int in the source, and float in the description"));
  edit("saxpy.cl", "x[i]", "z[i] + w");
  EXPECT_THAT(complaint(),
              testing::AllOf(HasSubstr("does not build"), HasSubstr("saxpy.cl:3"), HasSubstr("'w'")));
}

TEST_F(SweepAlone, GivesJoulesWithAMeterAndPlotsThem) {
  if (usable_cores() < 2) {
    GTEST_SKIP() << "needs two cores";
  }
  const auto meter = start_meter(
      "period = \"100ms\"\n[channel.P1]\nidle_w = 50\ncpu_w = 0\nmemory_w_per_gb_s = 0\ndisk_w_per_100_mb_s "
      "= 0");
  const Json results = json_of({"sweep", "stream", "--global=1Mi", "--on=openmp", "--cores=1,2", "--runs=2",
                                "--channel=P1", "--source", source()});
  ASSERT_EQ(results["tasks"].size(), 2);
  for (const Json& task : results["tasks"]) {
    EXPECT_GT(task["repeats"], 1);
    EXPECT_NEAR(figure(task, "joules") / figure(task, "seconds"), 50, 3);
  }
  EXPECT_EQ(run({"report", "--output=sweep.html"}).status, 0);
  EXPECT_THAT(
      read_text(path("sweep.html")).value(),
      testing::AllOf(HasSubstr("the most frugal is"), HasSubstr("stream: energy on openmp (SIMULATED)")));
}

TEST_F(Sweep, RefusesBadOptionsAndDescriptionsBeforeRunningAnything) {
  expect_refusal({"sweep", "fft"}, {"fft", "integrate, matmul, stream"});
  expect_refusal({"sweep", "--on=serial", "--global=1,024"}, {"--global", "without separators"});
  expect_refusal({"sweep", "--on=serial", "--cores=socket"}, {"--cores", "numa"});
  expect_refusal({"sweep", "saxpy.cl", "--on=openmp"}, {"opencl only"});
  edit("saxpy.toml", "2.5 * i + 1", "2,5 * i");
  expect_refusal({"sweep", "saxpy.cl"}, {"saxpy.toml line 22: expect", "not a formula"});
  std::filesystem::remove(path("saxpy.toml"));
  expect_refusal({"sweep", "saxpy.cl"}, {"needs a description", "saxpy.toml"});
}

TEST(SweepFormula, MultipliesBeforeItAdds) {
  EXPECT_DOUBLE_EQ(sweep::Formula("-1e-1 + items / groups * 2 - 3*i + local", true).at({64, 4, 2}).value(5),
                   20.9);
}

TEST(SweepFormula, DividesExactlyAndKeepsLargeValues) {
  const auto value_of = [](const char* text, std::size_t index) {
    return sweep::Formula(text, true).at({1U << 16U, 0, 3}).value(index);
  };
  EXPECT_EQ(value_of("i / 49", 49), 1);
  EXPECT_EQ(value_of("I / 2", 7), 3.5);
  EXPECT_EQ(value_of("10 * floor(i / 3) + mod(i, 3)", 14), 42);
  EXPECT_EQ(value_of("(Items + 1) * -2", 0), -562949953421314);
}

TEST(SweepFormula, RefusesAssignmentsListsAndUnknownNames) {
  for (const char* text : {"global = 3", "2,5", "i", "item", "", "2 +", "1e400", "7 % 2", "\"text\""}) {
    EXPECT_THROW(sweep::Formula{text}, InputError) << text;
  }
  EXPECT_THROW((void)sweep::Formula("items / groups").at({64, sweep::automatic_local}), InputError);
}

TEST_F(Sweep, OpenMpBindingDoesNotPinTheCommandItself) {
  environment.emplace_back("OMP_PROC_BIND=true");
  const Json results = json_of({"sweep", "--global=64", "--on=openmp", "--cores=all", "--runs=1"});
  EXPECT_EQ(figure(results["tasks"][0], "cores"), usable_cores());
}

TEST(SweepChecks, CatchOneWrongElementInEachBuiltIn) {
  const sweep::Topology topology;
  for (const char* name : names_of(sweep::BuiltIn{})) {
    const sweep::Description kernel = sweep::describe(name, sweep::Precision::fp64);
    const sweep::Shape shape{5, 0, kernel.dimensions};
    const auto runner = make_host_runner(kernel, shape, {}, topology);
    runner->execute();
    EXPECT_NO_THROW(check_result(kernel, shape, runner->outcome())) << name;
    sweep::view_as<double>(runner->outcome()[0].result)[3] *= 1.000001;
    EXPECT_THROW(check_result(kernel, shape, runner->outcome()), Failure) << name;
  }
}

}  // namespace
}  // namespace wattbench::test
