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
  /// `card` is the card's name in the activity counters. The card is not opened until it is asked about.
  explicit GpuProcessSampler(std::string card);

  /// Returns the share of the time since the previous call that the driver credits to each of its process
  /// ids. `busy_share` is that of the whole card. The id 0 stands for processes that the driver leaves out.
  std::map<int, double> sample(double busy_share);

  /// Returns the CPU use since the previous call of each process that holds the card open for computing, by
  /// the driver's id. A process whose use is not known yet, or cannot be read, counts as one busy thread.
  /// Asking wakes a card that sleeps.
  std::map<int, double> cpu_threads_of_holders();

 private:
  struct Holder {
    std::optional<int> pid;
    std::optional<Nanoseconds> cpu_time;
  };

  bool open();

  std::string card_;
  bool was_opened_ = false;
  std::optional<NvmlDevice> device_;
  std::uint64_t latest_stamp_us_ = 0;
  std::map<int, Holder> holders_;
  Instant holders_read_;
};

/// Returns the process that one of the driver's ids stands for, unless that is in doubt. In a container, the
/// driver may give an id of the host, which an unrelated process in the container can have too.
std::optional<int> process_of_gpu_id(int id);

}  // namespace wattbench
