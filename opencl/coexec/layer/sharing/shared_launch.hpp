#pragma once

#include <condition_variable>

#include "opencl/coexec/layer/memory/host_access.hpp"
#include "opencl/coexec/layer/sharing/launch.hpp"
#include "opencl/coexec/patch.hpp"
#include "opencl/coexec/statistics.hpp"

namespace wattbench::coexec {

/// An operand's bytes in host memory, from which the helpers make their copies. For a written operand it is a
/// snapshot. Groups that ran before the snapshot do no harm, because no other group may read what they wrote.
class HostImage {
 public:
  /// Construct it between two of the main device's chunks.
  HostImage(Queue& queue, const Operand& operand);

  /// Returns a range of the bytes. It reads them from a GPU on demand, and throws DriverError.
  Bytes fetch(std::size_t first_byte, std::size_t end_byte);
  /// Whether the bytes are the main device's own memory, which is available only until the launch ends.
  [[nodiscard]] bool is_lent() const { return is_lent_; }
  void take_back() { mapped_.reset(); }

 private:
  std::shared_ptr<std::byte> mapped_;
  bool is_lent_ = false;
  std::optional<HostBytes> copy_;

  std::mutex mutex_;
  Shared<cl_mem> snapshot_;
  /// The buffer to read from, and which of its slices have been read.
  BufferPart source_;
  std::vector<bool> has_slice_;
};

/// Transfers are made in slices of this size, and can be abandoned between two slices.
constexpr std::size_t slice_bytes = 2U << 20U;

/// The state that the main device and its helpers share during one launch. A late helper may keep it longer.
struct SharedLaunch {
  SharedLaunch(Launch described, const std::vector<Division::Member>& members);

  /// Whether the helper reads the operand in place, as it does with a large input between two CPUs. Such a
  /// helper must be waited for, because the program may change or free that memory next.
  [[nodiscard]] bool is_borrowed(std::size_t operand, const Device& helper) const;
  /// Returns the bytes of that operand that are missing from the helper's copy.
  [[nodiscard]] std::size_t bytes_to_send(std::size_t operand, const Device& helper) const;

  Launch launch;
  /// These two have an element for each operand. The images are made before the first helper is invited.
  std::vector<Contents::Stamp> stamps;
  std::vector<std::unique_ptr<HostImage>> images;

  /// Using lent memory takes a shared lock, and taking it back takes an exclusive one.
  std::shared_mutex loan;
  std::atomic<bool> is_over = false;

  /// This guards the members below.
  std::mutex mutex;
  std::condition_variable changed;
  Division division;
  /// The patches that each device has delivered, each with the index of its operand.
  std::vector<std::vector<std::pair<std::size_t, Patch>>> patches;
  /// The groups whose results those patches hold.
  std::vector<GroupRange> delivered;
  ByDevice bytes_sent;
};

/// Runs a helper's side of a launch. It copies the buffers, and then runs chunks for as long as it gets any.
void help(SharedLaunch& shared, Device& helper) noexcept;

/// Runs groups of one launch on one device.
class PartRunner {
 public:
  /// `buffers` has one buffer for each of the launch's operands. This and `run` throw DriverError.
  PartRunner(const Launch& launch, const DeviceFacts& device, cl_program program, cl_command_queue queue,
             const std::vector<cl_mem>& buffers);

  [[nodiscard]] cl_kernel kernel() const { return kernel_.get(); }
  /// Returns when the groups are done.
  void run(GroupRange range) const;

 private:
  [[nodiscard]] Shared<cl_event> enqueue(const Box& box) const;

  const Launch& launch_;
  Triple local_;
  cl_command_queue queue_;
  Shared<cl_kernel> kernel_;
  bool takes_geometry_;
};

}  // namespace wattbench::coexec
