#pragma once

#include <thread>

#include "firmware-bridge/virtual/model.hpp"
#include "firmware-bridge/virtual/outlet.hpp"

namespace wattbench {

/// Prints the lines of an emonTx5 whose watts follow the model, until it is destroyed.
class VirtualMeter {
 public:
  VirtualMeter(const MeterModel& model, Outlet& outlet);

 private:
  std::jthread thread_;
};

}  // namespace wattbench
