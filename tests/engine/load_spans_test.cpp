#include <gtest/gtest.h>

#include "tests/support/sandbox.hpp"

namespace wattbench::test {
namespace {

using LoadSpans = Sandbox;

TEST_F(LoadSpans, EachLoadOfARunHasItsRowAndASpanAroundItsPhase) {
  const auto meter = start_meter("period = '100ms'");
  json_of({"run", "--source", source(), "--channel", "P1", "--lag", "30ms", "--no-awake", "--no-repeat",
           "--phase", "1s", "--blocks", "1", "--loads", "cpu@10%,CPU.fft@20%"});
  EXPECT_EQ(rows(R"(
    SELECT condition, family, share, s.start_s <= p.start_s, s.end_s >= p.end_s
    FROM phases p JOIN condition_loads USING (campaign, condition) JOIN load_spans s USING (phase_id, load)
    WHERE status = 'done' ORDER BY condition, position)"),
            Json::parse(R"([["CPU.fft@20%", "cpu.fft", 0.2, 1, 1], ["cpu@10%", "cpu", 0.1, 1, 1],
                            ["cpu@10%+CPU.fft@20%", "cpu", 0.1, 1, 1],
                            ["cpu@10%+CPU.fft@20%", "cpu.fft", 0.2, 1, 1]])"));
  // The loads of a combination start one after another.
  EXPECT_EQ(number("SELECT count(DISTINCT start_s) = count(*) FROM load_spans"), 1);
}

}  // namespace
}  // namespace wattbench::test
