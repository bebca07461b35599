#pragma once

#include "opencl/coexec/layer/sharing/launch.hpp"

// Under --map, the launcher ranks the devices for each launch.
namespace wattbench::coexec {

/// The best device that is free, or else the best. It counts as busy for as long as this exists.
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

/// Whether its own device is known to be the best, and nothing else can be using that.
bool is_sure_to_stay(const Launch& launch);

}  // namespace wattbench::coexec
