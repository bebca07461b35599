#pragma once

#include <cstddef>

namespace wattbench {

/// The environment variable that tells the preloaded library how many bytes a second iperf3 may write.
constexpr const char* write_rate_variable = "WATTBENCH_WRITE_RATE";

/// iperf3 is never asked for smaller writes than this. Smaller ones are its control messages, which are not
/// paced.
constexpr std::size_t least_paced_write_bytes = 1400;

}  // namespace wattbench
