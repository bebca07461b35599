#pragma once

#include "opencl/coexec/layer/memory/buffers.hpp"
#include "opencl/coexec/layer/objects/programs.hpp"
#include "opencl/coexec/layer/objects/queues.hpp"

namespace wattbench::coexec {

constexpr const char* groups_race = "its groups write to the same place without atomics";

/// A buffer as one launch uses it.
struct Operand {
  std::shared_ptr<Buffer> buffer;
  /// The indices of the arguments that pass this buffer.
  std::vector<cl_uint> arguments;
  bool is_written = false;
  PointerUse use;
};

/// A copy of an enqueued launch. It may run after the program has changed or released its arguments.
struct Launch {
  std::shared_ptr<Queue> queue;
  std::shared_ptr<Function> function;
  Geometry geometry;
  /// This is false if the program left the local size to the driver. The geometry then has our choice.
  bool has_local_size = true;
  std::vector<Argument> arguments;
  std::vector<Operand> operands;
  /// Why the launch must go to the driver unchanged, or an empty string.
  std::string obstacle;

  /// `hold` retains these for a launch that the layer runs.
  Shared<cl_program> own_program;
  std::vector<Shared<cl_mem>> held_buffers;

  void hold(cl_kernel kernel);
  [[nodiscard]] std::size_t main_index() const { return queue->device->index; }
  [[nodiscard]] std::size_t groups() const { return volume_of(geometry.groups()); }
  /// Returns the local size for that device. CPUs with more cores than there are groups get smaller groups,
  /// if the kernel cannot tell. Otherwise the launch would last as long as its longest group, whoever helped.
  [[nodiscard]] Triple local_on(const DeviceFacts& device) const;
  /// Returns the number of the launch's groups that fill that device.
  [[nodiscard]] std::size_t width_on(const DeviceFacts& device) const;
  /// The function's mutex must be held.
  [[nodiscard]] History& history() const;
};

/// The sizes that were passed to clEnqueueNDRangeKernel.
struct Range {
  cl_uint dimensions = 0;
  const std::size_t* offset = nullptr;
  const std::size_t* global = nullptr;
  const std::size_t* local = nullptr;
};

/// `queue` may be null. Anything that the driver might refuse is an obstacle, so the program gets its error.
Launch describe_launch(std::shared_ptr<Queue> queue, cl_kernel handle, const Kernel& kernel,
                       const Range& range);

/// Returns why the device cannot run groups of that size, if so. The kernel's arguments must be set.
std::string group_obstacle(cl_kernel kernel, const DeviceFacts& device, const Triple& local);

/// Returns why the launch is not worth watching, if so. An unwatched launch is free, but is not timed.
std::string disincentive_of(const Launch& launch);

/// Runs the main device's side of a launch. When it returns, every group is done and the results are in the
/// program's own buffers. It throws if the main device fails.
void lead(Launch launch);

/// Under --map, books the best free device, or else the best one. It counts as busy while this object exists.
class Booking {
 public:
  explicit Booking(const Launch& launch);
  Booking(const Booking&) = delete;
  Booking& operator=(const Booking&) = delete;
  ~Booking() { --device_->mapped_launches; }

  [[nodiscard]] Device& device() const { return *device_; }

 private:
  Device* device_;
};

/// Whether the main device is known to rank first, and no other launch can be using it.
bool stays_on_main(const Launch& launch);

}  // namespace wattbench::coexec
