#include "workloads/loads/catalogue.hpp"

#include <gmock/gmock.h>

namespace wattbench::test {
namespace {

TEST(Condition, ALoadsNameIsParsedIntoItsParts) {
  const LoadSpec load = parse_load("Disk.Write:nvme@1.5GB/s");
  EXPECT_EQ(load.component, "disk");
  EXPECT_EQ(load.kind, "write");
  EXPECT_EQ(load.device, "nvme");
  EXPECT_EQ(load.level.rate.value().value, 1.5e9);
  EXPECT_EQ(load.family, "disk.write:nvme");
}

TEST(Condition, EverySpellingOfALoadHasOneFamily) {
  for (const auto& [first, second] : {std::pair{"cpu@20%", "cpu.matrixprod"},
                                      {"disk", "disk.read@max"},
                                      {"disk.random", "disk.randread"},
                                      {"net", "net.send"},
                                      {"gpu", "gpu.compute:0"}}) {
    EXPECT_EQ(parse_load(first).family, parse_load(second).family) << first;
  }
  EXPECT_NE(parse_load("gpu:1").family, parse_load("gpu").family);
}

TEST(Condition, AForeignNameIsWorkWithoutAComponent) {
  EXPECT_THAT(load_names(recognise_condition("g++").loads), testing::ElementsAre("g++"));
  const LoadSpecs loads = recognise_condition("backup@night+Encode@50%+cpu").loads;
  ASSERT_EQ(loads.size(), 3);
  EXPECT_EQ(loads[0].component, "");
  EXPECT_FALSE(loads[0].level.is_given());
  EXPECT_EQ(loads[1].family, "encode");
  EXPECT_EQ(loads[1].level.share, 0.5);
  EXPECT_EQ(loads[2].part, LoadedPart::cores);
}

TEST(Condition, OnlyLoadsOnOneGpuWakeIt) {
  const auto baseline_of = [](const std::string& first, const std::string& second) {
    return waking_baseline(parse_load(first), parse_load(second));
  };
  EXPECT_EQ(baseline_of("cpu", "gpu"), "awake");
  EXPECT_EQ(baseline_of("gpu.compute@40%", "gpu.memory:0"), "awake.gpu");
  EXPECT_EQ(baseline_of("gpu:1", "gpu.memory:1"), "awake.gpu:1");
  EXPECT_EQ(baseline_of("gpu:0", "gpu:1"), "awake");
}

}  // namespace
}  // namespace wattbench::test
