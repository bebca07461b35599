#pragma once

#include <thread>

#include "firmware-bridge/virtual/model.hpp"
#include "firmware-bridge/virtual/outlet.hpp"

namespace wattbench {

/// Speaks as an emonTx5 whose watts follow the model, for as long as it exists.
class VirtualMeter {
 public:
  VirtualMeter(const MeterModel& model, Outlet& outlet);

 private:
  std::jthread thread_;
};

}  // namespace wattbench
