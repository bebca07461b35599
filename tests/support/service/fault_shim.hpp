#pragma once

#include <atomic>
#include <cstdint>

namespace wattbench::test {

/// Shared with the preloaded fault shim through the file "clocks" in the folder that FAULT_SHIM_FOLDER names.
struct ClockFaults {
  /// Moves the wall clock.
  std::atomic<std::int32_t> stepped_s;
  /// Moves the wall clock and the boot clock, but not the monotonic one: just what a suspend does.
  std::atomic<std::int32_t> suspended_s;
};

}  // namespace wattbench::test
