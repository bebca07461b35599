#include <fmt/core.h>

#include "tests/support/service_rig.hpp"
#include "tests/support/warnings.hpp"

namespace wattbench::test {
namespace {

class NpbCommand : public ServiceRig, public testing::Test {};

TEST_F(NpbCommand, WithNoMeterEachGivesItsTimeAlone) {
  const Json results =
      json_of({"npb", "EP", "is", "--class", "s", "--on", "opencl,openmp:2,serial", "--runs=1"});
  ASSERT_EQ(results["runs"].size(), 6);
  for (const Json& run : results["runs"]) {
    EXPECT_EQ(run["verified"], true) << run;
    EXPECT_GT(run["mops"], 0);
    EXPECT_TRUE(run["joules"].is_null());
    EXPECT_EQ(run["kernel_seconds"].is_number(), run["on"] == "opencl");
  }
  const Json& serial = results["runs"][2];
  EXPECT_EQ(Json({serial["benchmark"], serial["class"], serial["on"]}), Json({"ep", "S", "serial"}));
  // Class S draws 2^25 random numbers.
  EXPECT_NEAR(serial["mops"].get<double>() * serial["seconds"].get<double>(), 33.554432, 1e-4);
  EXPECT_EQ(results["tasks"][5]["against"], "is.S opencl:0");
  EXPECT_EQ(rows("SELECT count(*), count(start_s), sum(condition = 'idle') FROM phases"),
            Json::parse("[[6, 6, 0]]"));

  EXPECT_EQ(json_of({"results"}), results);
  EXPECT_THAT(run({"results"}).out, HasSubstr("Mop/s"));
  ASSERT_EQ(run({"export", "-o", "copy.db"}).status, 0);
  EXPECT_EQ(json_of({"results", "--db", "copy.db"})["runs"], results["runs"]);
}

TEST_F(NpbCommand, WithNoMeterShortRunsAreRepeatedOnRequest) {
  EXPECT_GT(
      json_of({"npb", "is", "--on", "serial", "--at-least", "400ms", "--runs=1"})["tasks"][0]["repeats"], 3);
}

TEST_F(NpbCommand, WithAMeterShortRunsAreRepeatedAndGetJoules) {
  start_sending();
  const Json results =
      json_of({"npb", "is", "--on", "serial", "--source", source(), "--runs", "2", "--at-least", "400ms"});
  const Json& run = results["runs"][0];
  EXPECT_GT(results["tasks"][0]["repeats"], 3);
  EXPECT_NEAR(run["watts"], 50, 3);
  EXPECT_NEAR(run["joules"].get<double>() / run["seconds"].get<double>(), 50, 3);
  EXPECT_TRUE(results["tasks"][0]["figures"]["efficiency"]["interval"].is_array());
}

TEST_F(NpbCommand, AGpusSensorGivesNoJoulesToTheCpu) {
  environment.emplace_back("LD_LIBRARY_PATH=" FAKE_NVML_FOLDER);
  const Json results = json_of({"npb", "is", "--on", "serial", "--source", "nvml:0", "--channel", "instant_w",
                                "--runs", "1", "--at-least", "300ms"});
  EXPECT_GT(results["runs"][0]["mops"], 0);
  EXPECT_TRUE(results["runs"][0]["joules"].is_null());
  EXPECT_THAT(warning_codes(results), testing::Contains("processor_not_metered"));
}

TEST_F(NpbCommand, APointThatCannotRunIsNamedAndTheRestStillDo) {
  const Outcome outcome = run({"npb", "is", "--on", "opencl:99,serial", "--json"});
  EXPECT_EQ(outcome.status, 1);
  const Json runs = outcome.json()["runs"];
  EXPECT_EQ(runs[0]["verified"], false);
  EXPECT_TRUE(runs[0]["mops"].is_null());
  EXPECT_THAT(runs[0]["error"], HasSubstr("99"));
  EXPECT_EQ(runs[1]["verified"], true);
  EXPECT_THAT(outcome.json()["tasks"][1]["runs"].get<int>(), testing::AllOf(testing::Ge(3), testing::Le(10)));
  expect_refusal({"npb", "xx"}, {"no benchmark", "ep, is"});
  expect_refusal({"npb", "--class", "D"}, {"S, W, A, B, C"});
  expect_refusal({"npb", "--on", "cuda"}, {"opencl, openmp, serial"});
}

TEST_F(NpbCommand, FewerThreadsThanAskedForGiveNoFigure) {
  environment.emplace_back("OMP_THREAD_LIMIT=1");
  const Json runs = run({"npb", "is", "--on", "openmp:1,openmp:2", "--runs=1", "--json"}).json()["runs"];
  EXPECT_EQ(runs[0]["verified"], true);
  EXPECT_THAT(runs[1]["error"], HasSubstr("OMP_THREAD_LIMIT"));
}

}  // namespace
}  // namespace wattbench::test
