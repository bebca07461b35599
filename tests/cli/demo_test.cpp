#include "tests/support/sandbox.hpp"

namespace wattbench::test {
namespace {

using DemoPaced = Sandbox;

// The demo runs in a folder that is not on a drive, so it starts no disk load beside other tests.
TEST_F(DemoPaced, ShowsItsPlantedInteractionAndADesktopsWatts) {
  const Outcome outcome = launch("env", {"-C", "/dev/shm", find_program("wattbench", ""), "demo", "--json",
                                         "--db", path(database)})
                              ->wait();
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.err, testing::AllOf(HasSubstr("disk@20MB/s is left out"),
                                          HasSubstr("subtracts 10 W when the net and memory loads")));
  const Json results = outcome.json();
  EXPECT_EQ(results["simulated"], true);
  ASSERT_EQ(results["profile"].size(), 6);
  for (const Json& row : results["profile"]) {
    EXPECT_THAT(row["watts"].get<double>(), testing::AllOf(testing::Gt(40), testing::Lt(120))) << row;
  }
  const Json planted = row_of(results["superposition"], "net.loopback@200Mbit/s+memory@500MB/s");
  EXPECT_NEAR(planted["interaction_w"], -10, 5);
  EXPECT_NE(planted["verdict"], "additive");
}

}  // namespace
}  // namespace wattbench::test
