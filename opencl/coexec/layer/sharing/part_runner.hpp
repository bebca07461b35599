#pragma once

#include "opencl/coexec/layer/sharing/launch.hpp"

namespace wattbench::coexec {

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
