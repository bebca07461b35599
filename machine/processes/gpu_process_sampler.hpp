#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "machine/sensors/nvml.hpp"

namespace wattbench {

/// Asks NVIDIA's driver how much of one card's time each process has used.
class GpuProcessSampler {
 public:
  /// `card` is the card's name in the activity counters. The card is not opened until it is busy.
  explicit GpuProcessSampler(std::string card);

  /// Returns the share of the time since the previous call that the driver credits to each of its process
  /// ids. `busy_share` is that of the whole card. The id 0 stands for processes that the driver leaves out.
  std::map<int, double> sample(double busy_share);

 private:
  std::string card_;
  bool was_opened_ = false;
  std::optional<NvmlDevice> device_;
  std::uint64_t latest_stamp_us_ = 0;
};

/// Returns the process that one of the driver's ids stands for, unless that is in doubt. In a container, the
/// driver may give an id of the host, which an unrelated process in the container can have too.
std::optional<int> process_of_gpu_id(int id);

}  // namespace wattbench
