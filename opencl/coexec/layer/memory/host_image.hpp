#pragma once

#include "opencl/coexec/layer/memory/host_access.hpp"
#include "opencl/coexec/layer/sharing/launch.hpp"
#include "opencl/coexec/patch.hpp"

namespace wattbench::coexec {

/// An operand's bytes on the host, for helpers to start from. Those of a written one stay as they were when
/// this was made. Groups that had run by then do no harm, since no other group may read what they wrote.
class HostImage {
 public:
  /// Make it between the main device's chunks.
  HostImage(Queue& queue, const Operand& operand);

  /// From a GPU they are read now, while it computes. Throws DriverError.
  Bytes fetch(std::size_t first_byte, std::size_t end_byte);
  /// They are the main device's own memory, and so go when the launch ends.
  [[nodiscard]] bool is_lent() const { return is_lent_; }
  void take_back() { mapped_.reset(); }

 private:
  std::shared_ptr<std::byte> mapped_;
  bool is_lent_ = false;
  std::optional<HostBytes> copy_;

  std::mutex mutex_;
  Shared<cl_mem> snapshot_;
  /// What is still to be read, and for each slice whether it has been.
  BufferPart source_;
  std::vector<bool> has_slice_;
};

/// A transfer goes in pieces of this size, between which it can be given up.
constexpr std::size_t slice_bytes = 2U << 20U;

}  // namespace wattbench::coexec
