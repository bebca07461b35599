#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "tests/support/sandbox.hpp"

namespace wattbench::test {

enum class MeterFault : std::uint8_t {
  none,
  slow,        ///< The meter answers, but only after the source's timeout.
  silent,      ///< It never answers.
  restarting,  ///< It drops its connections and takes no new ones.
  garbled,
  oversized,
  wrong_password
};

/// A meter that reads steady watts until a test makes it fail.
struct FailingMeter {
  /// The source, with a short timeout.
  std::string url;
  double watts = 0;
  std::function<void(MeterFault)> set_fault;
  std::string channel = "power_w";
};

/// Records the meter, makes it fail for a while, and lets it recover. Expects a gap, one message for it that
/// has the text, and no reading but the meter's steady watts.
void expect_gap_and_recovery(const Workspace& workspace, const FailingMeter& meter, MeterFault fault,
                             const std::string& text);

}  // namespace wattbench::test
