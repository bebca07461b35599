#pragma once

#include "opencl/coexec/layer/sharing/launch.hpp"

namespace wattbench::coexec {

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
bool is_sure_to_stay(const Launch& launch);

}  // namespace wattbench::coexec
