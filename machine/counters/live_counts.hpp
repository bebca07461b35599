#pragma once

#include <atomic>
#include <cstdint>
#include <string_view>

namespace wattbench {

/// The running totals of one `wattbench-load` process. It keeps them in a memory file of this name, which
/// the virtual meter finds under /proc, so they vanish with the process however it ends.
struct LiveCounts {
  static constexpr std::string_view memory_file_name = "wattbench-live-counts";

  std::atomic<std::uint64_t> memory_bytes;
  /// The time that the work done would have taken flat out.
  std::atomic<std::uint64_t> gpu_busy_ns;
};

}  // namespace wattbench
