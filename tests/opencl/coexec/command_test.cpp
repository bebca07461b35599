#include <csignal>

#include "opencl/map/data/training_table.hpp"
#include "tests/opencl/coexec/coexec_rig.hpp"
#include "tests/support/meters/fake_port.hpp"
#include "tests/support/simulation/simulated_rows.hpp"

namespace wattbench::test {
namespace {

class CoexecCommand : public CoexecRig, public testing::Test {
 protected:
  static Words compare(Words options, const Words& command = guest({"grind", "2", "300"})) {
    options.insert(options.begin(), {"coexec", "--compare", "--runs=2", "--json"});
    options.emplace_back("--");
    options.insert(options.end(), command.begin(), command.end());
    return options;
  }

  /// On simulated rows, by which device 0 is best for launches as large as the guest's `large`, and device 1
  /// for small ones and for energy.
  void train() {
    environment.emplace_back("POCL_DEVICES=pthread pthread");
    OutputFile table(path("rows.csv"), OutputFile::IfExists::replace);
    write_training_table(simulated_rows({.idle_features = 0}), table);
    table.commit();
    json_of({"map", "train", "rows.csv"});
  }

  [[nodiscard]] std::vector<int> mapped_groups(Words options, const Words& scene,
                                               const char* kernel = "gather") const {
    options.emplace_back("--map");
    const Shares shares = share(options, scene);
    EXPECT_THAT(shares.outcome.err, testing::AllOf(HasSubstr("SIMULATED"), Not(HasSubstr("warning"))));
    return shares.kernel(kernel)["groups_by_device"].get<std::vector<int>>();
  }
};

TEST_F(CoexecCommand, PassesArgumentsOutputAndStatusThrough) {
  const Outcome outcome = run({"coexec", "--", "sh", "-c", R"(printf '%s|' "$@"; echo oops >&2; exit 7)",
                               "sh", "--json", "[a,b]", "", "$x y"});
  EXPECT_EQ(outcome.status, 7);
  EXPECT_EQ(outcome.out, "--json|[a,b]||$x y|");
  EXPECT_THAT(outcome.err, HasSubstr("oops"));
  EXPECT_EQ(run({"coexec", "--", "sh", "-c", "kill -SEGV $$"}).status, 128 + SIGSEGV);
}

TEST_F(CoexecCommand, PassesASignalOnAndStillWritesTheStatistics) {
  const auto program = start_shared({}, guest({"grind-until-stopped"}));
  ASSERT_TRUE(program->has_said("second 1"));
  program->signal(SIGTERM);
  EXPECT_EQ(program->wait().status, 128 + SIGTERM);
  EXPECT_EQ(Json::parse(*read_text(path("shares.json")))["layer_loaded"], true);
}

TEST_F(CoexecCommand, SaysSoIfTheProgramMissedTheLayer) {
  const Words command{"env", "-u", "OPENCL_LAYERS", COEXEC_GUEST, "random", "1"};
  const Shares shares = finish(*start_shared({}, command));
  EXPECT_EQ(shares.statistics["layer_loaded"], false);
  EXPECT_THAT(shares.outcome.err, HasSubstr("did not load the co-execution layer"));
  const Outcome compared = run(compare({}, command));
  EXPECT_EQ(compared.status, 1);
  EXPECT_THAT(compared.err + compared.out, HasSubstr("did not load the co-execution layer"));
}

TEST_F(CoexecCommand, GetsInFrontOfAVendorsLoaderAndKeepsItsDrivers) {
  write("toolkit/libOpenCL.so.1", "A program that comes to this one cannot start.");
  std::filesystem::create_directory(path("no-vendors"));
  environment.insert(
      environment.end(),
      {"LD_LIBRARY_PATH=" + path("toolkit").string(), "OCL_ICD_VENDORS=" + path("no-vendors").string(),
       "OCL_ICD_FILENAMES=" + std::string(trim(*read_text("/etc/OpenCL/vendors/pocl.icd")))});
  EXPECT_NE(launch("env", guest({"random", "1"}))->wait().status, 0);
  const Shares shares = finish(*start_shared({"--always-share"}, guest({"grind", "1", "1"})));
  EXPECT_EQ(shares.kernel("grind")["shared_launches"], 1);
}

TEST_F(CoexecCommand, ADriverThatIsNamedTwiceGivesItsDevicesOnce) {
  const std::string driver = *read_text("/etc/OpenCL/vendors/pocl.icd");
  write("vendors/one.icd", driver);
  write("vendors/other.icd", driver);
  environment.emplace_back("OCL_ICD_VENDORS=" + path("vendors").string());
  for (const std::string& also_named : {std::string(), std::string(trim(driver)), std::string("libpocl.so.2"),
                                        std::string("libpocl.so.2.0.gone")}) {
    environment.emplace_back("OCL_ICD_FILENAMES=" + also_named);
    const Shares shares = finish(*start_shared({"--always-share"}, guest({"grind", "1", "1"})));
    EXPECT_EQ(shares.statistics["devices"].size(), 3);
    EXPECT_EQ(shares.kernel("grind")["shared_launches"], 1);
  }
}

TEST_F(CoexecCommand, RefusesBadUsageBeforeRunningAnything) {
  const auto refuses = [&](Words options, const std::string& text) {
    options.insert(options.begin(), "coexec");
    options.insert(options.end(), {"--", "echo", "ran"});
    expect_refusal(options, {text});
  };
  refuses({"--devices", "0,7"}, "no OpenCL device 7");
  refuses({"--devices", "0,0"}, "which has 1");
  refuses({"--devices", "1:9999"}, "9999");
  refuses({"--devices", "gpu"}, "gpu");
  refuses({"--stats", "nowhere/shares.json"}, "nowhere");
  refuses({"--runs", "3"}, "--runs goes with --compare");
  refuses({"--by", "energy"}, "--by goes with --map");
  refuses({"--map", "--devices", "0"}, "does not go with");
  refuses({"--map"}, "wattbench map train");
  refuses({"--compare", "--devices", "1"}, "two devices");
  expect_refusal({"coexec"}, {"after two dashes"});
  write("mine", "");
  expect_refusal({"coexec", "--", "mine"}, {"./mine"});
  expect_refusal({"coexec", "--", "./mine"}, {"Permission denied"});
}

TEST_F(CoexecCommand, ComparesEachDeviceAloneWithAllTogether) {
  FakePort port(path("meter"));
  const std::jthread meter =
      send_every(port, 50ms, [](int count) { return fmt::format("MSG:{},P1:{}", count, 49 + count % 3); });
  const Outcome outcome =
      run(compare({"--devices=1,0", "--always-share", "--source", source(), "--at-least=300ms"}));
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const Json tasks = outcome.json()["tasks"];
  ASSERT_EQ(tasks.size(), 3);
  for (const char* condition : {"together", "device 0 alone", "device 1 alone"}) {
    const Json figures = row_of(tasks, condition)["figures"];
    EXPECT_NEAR(figures["joules"]["value"].get<double>() / figures["seconds"]["value"].get<double>(), 50, 3);
    EXPECT_TRUE(figures["joules"]["interval"].is_array() && figures["seconds"]["interval"].is_array());
  }
  EXPECT_EQ(row_of(tasks, "device 1 alone")["against"], "together");
  EXPECT_GT(number("SELECT min(value) FROM phase_loads WHERE metric = 'groups on 0'"), 0);
  EXPECT_EQ(json_of({"results"})["tasks"], tasks);
}

TEST_F(CoexecCommand, MapsEachLaunchToTheBestFreeDevice) {
  if (!std::filesystem::exists(PROGRAM_FOLDER "/wattbench-features")) {
    GTEST_SKIP() << "wattbench-features was not built";
  }
  train();
  using testing::ElementsAre;
  using testing::Gt;
  EXPECT_THAT(mapped_groups({}, {"large"}), ElementsAre(Gt(0), 0));
  EXPECT_THAT(mapped_groups({"--by", "energy"}, {"large"}), ElementsAre(0, Gt(0)));
  EXPECT_THAT(mapped_groups({}, {"unsplittable"}), ElementsAre(0, Gt(0)));
  EXPECT_THAT(mapped_groups({"--busy", "1"}, {"unsplittable"}), ElementsAre(Gt(0), 0));
  EXPECT_THAT(mapped_groups({}, {"two-queues"}, "grind"), ElementsAre(Gt(0), Gt(0)));
}

}  // namespace
}  // namespace wattbench::test
