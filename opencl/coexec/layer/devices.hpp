#pragma once

#include <atomic>
#include <deque>
#include <mutex>
#include <optional>
#include <string>

#include "opencl/coexec/geometry.hpp"
#include "opencl/coexec/layer/driver.hpp"
#include "opencl/coexec/layer/sharing/worker.hpp"
#include "opencl/coexec/payoff.hpp"
#include "opencl/coexec/settings.hpp"

namespace wattbench::coexec {

const Settings& settings();

struct DeviceFacts {
  explicit DeviceFacts(cl_device_id device);

  /// The groups of that size that fill it.
  [[nodiscard]] std::size_t width_for(const Triple& local) const;

  cl_device_id id;
  std::string name;
  std::string extensions;
  bool is_cpu;
  std::size_t compute_units;
  Triple most_along{1, 1, 1};
  cl_ulong local_memory_bytes;
  cl_uint address_bits;
  bool is_little_endian;
  /// Before version 6, PoCL can abort if one build of a kernel runs twice at once, with different offsets or
  /// sizes.
  bool confuses_parts;
};

/// One of the settings' devices, which helps with the launches of any other.
class Device {
 public:
  Device(std::size_t place, cl_device_id device, cl_device_id whole, std::size_t first_core)
      : place(place), facts(device), whole(whole), first_core_(first_core) {}

  /// These are made at the first call, which only its workers should pay for. They throw DriverError.
  cl_context context();
  cl_command_queue queue();
  /// What the queue is for: the device, less some cores if it is a CPU that helps a GPU.
  [[nodiscard]] const DeviceFacts& helping() const { return lessened_ ? *lessened_ : facts; }
  void leave_cores_free();
  /// Starts a thread that will hand it chunks, so that no launch waits for that.
  void start_feeder(Worker& feeder) const;

  const std::size_t place;
  const DeviceFacts facts;
  /// What it is a part of, or itself.
  cl_device_id whole;
  Worker builder;
  Worker runner;
  /// Held while it runs a chunk as the main device, if it confuses parts.
  std::mutex leading;
  std::atomic<double> bytes_per_s = assumed_bytes_per_s;
  /// The launches that have been mapped to it, and have not ended.
  std::atomic<int> mapped_launches = 0;

 private:
  void open();

  std::size_t first_core_;
  std::optional<DeviceFacts> lessened_;
  std::mutex mutex_;
  cl_context context_ = nullptr;
  Shared<cl_command_queue> queue_;
};

/// In the order of the settings. Found at the first call; none if that fails.
std::deque<Device>& devices();

/// Null if the program's device is none of them, nor a part of one.
Device* listed_device(cl_device_id device);

/// Helpers take no more work, and finish what they have in hand. A driver may crash if it is still compiling
/// when the process exits.
void dismiss_helpers();
bool are_helpers_dismissed();
/// Waits a few seconds at most for them to have nothing in hand.
void await_helpers();

}  // namespace wattbench::coexec
