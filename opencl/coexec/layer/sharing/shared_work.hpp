#pragma once

#include <condition_variable>

#include "opencl/coexec/layer/memory/host_image.hpp"
#include "opencl/coexec/statistics.hpp"

namespace wattbench::coexec {

/// The state that the main device and its helpers share during one launch. A late helper may keep it longer.
struct SharedWork {
  SharedWork(Launch described, const std::vector<Division::Member>& members);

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
void help(SharedWork& work, Device& helper) noexcept;

}  // namespace wattbench::coexec
