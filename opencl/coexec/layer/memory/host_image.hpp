#pragma once

#include "opencl/coexec/layer/memory/host_access.hpp"
#include "opencl/coexec/layer/sharing/launch.hpp"
#include "opencl/coexec/patch.hpp"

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

}  // namespace wattbench::coexec
