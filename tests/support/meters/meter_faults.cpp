#include "tests/support/meters/meter_faults.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <thread>

#include "base/text/text.hpp"

namespace wattbench::test {

void expect_gap_and_recovery(const Workspace& workspace, const FailingMeter& meter, MeterFault fault,
                             const std::string& text) {
  const std::string readings = fmt::format("readings WHERE channel = '{}'", meter.channel);
  const auto recorder = workspace.start({"record", "--source", meter.url});
  ASSERT_TRUE(workspace.await_rows(readings)) << recorder->errors();
  meter.set_fault(fault);
  ASSERT_TRUE(recorder->has_said(text)) << recorder->errors();
  // Further attempts fail meanwhile, and must add no message.
  std::this_thread::sleep_for(700ms);
  meter.set_fault(MeterFault::none);
  ASSERT_TRUE(
      workspace.await_rows(fmt::format("gaps WHERE end_s IS NOT NULL AND instr(reason, '{}') > 0", text)))
      << recorder->errors();
  const Outcome outcome = recorder->interrupt();
  const auto is_about_fault = [&](const std::string& line) {
    return line.find("no readings: ") != std::string::npos && line.find(text) != std::string::npos;
  };
  EXPECT_EQ(std::ranges::count_if(split(outcome.err, '\n'), is_about_fault), 1) << outcome.err;
  EXPECT_GE(workspace.number("SELECT count(*) FROM " + readings), 2);
  EXPECT_LT(workspace.number(fmt::format("SELECT max(abs(value - {})) FROM {}", meter.watts, readings)),
            1e-3);
}

}  // namespace wattbench::test
