#pragma once

#include <condition_variable>

#include "opencl/coexec/layer/memory/host_image.hpp"
#include "opencl/coexec/statistics.hpp"

namespace wattbench::coexec {

/// What the main device and its helpers have in common during one launch. A late helper may hold it for
/// longer.
struct SharedWork {
  SharedWork(Launch described, const std::vector<Division::Member>& members);

  /// Between two CPUs a large input is read where it lies. Such a helper must be waited for, since the
  /// program may change or free that memory next.
  [[nodiscard]] bool is_borrowed(std::size_t operand, const Device& helper) const;
  /// Of that operand, to bring the helper's copy up to date.
  [[nodiscard]] std::size_t bytes_to_send(std::size_t operand, const Device& helper) const;

  Launch launch;
  /// These two are by operand. An image is made before the first helper that needs it is asked in.
  std::vector<Contents::Stamp> stamps;
  std::vector<std::unique_ptr<HostImage>> images;

  /// Held shared while lent memory is in use, and alone to take it back.
  std::shared_mutex loan;
  std::atomic<bool> is_over = false;

  /// Guards the rest.
  std::mutex mutex;
  std::condition_variable changed;
  Division division;
  /// By device: all that it has delivered, with the place of each written operand.
  std::vector<std::vector<std::pair<std::size_t, Patch>>> patches;
  /// The groups whose results those patches hold.
  std::vector<GroupRange> delivered;
  ByDevice bytes_sent;
};

/// A helper's side of a launch, for its runner: takes copies, and then chunks for as long as it is given any.
void help(SharedWork& work, Device& helper) noexcept;

}  // namespace wattbench::coexec
