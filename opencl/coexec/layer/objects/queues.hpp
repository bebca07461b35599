#pragma once

#include <atomic>
#include <mutex>
#include <shared_mutex>

#include "opencl/coexec/layer/devices.hpp"
#include "opencl/coexec/layer/driver.hpp"
#include "opencl/coexec/layer/hooks.hpp"

namespace wattbench::coexec {

/// One of the program's queues. It is blocked while a launch is divided, so the layer has two of its own.
class Queue {
 public:
  explicit Queue(cl_command_queue queue);

  /// These queues run the main device's chunks, and read inputs meanwhile. They throw DriverError.
  cl_command_queue computing() { return own(computing_); }
  cl_command_queue reading() { return own(reading_); }

  cl_context context;
  const DeviceFacts facts;
  /// This is null if the queue's device is not listed.
  Device* const device;
  const bool is_out_of_order;
  /// Whether the driver runs each command as it is enqueued, and so cannot hold one back.
  const bool runs_at_once;
  /// This runs the queue's launches in order.
  Worker worker;
  /// Enqueueing a command takes a shared lock. The two markers of a divided launch take an exclusive one, so
  /// that no command comes between them.
  std::shared_timed_mutex order;

 private:
  cl_command_queue own(Shared<cl_command_queue>& queue);

  std::mutex mutex_;
  Shared<cl_command_queue> computing_;
  Shared<cl_command_queue> reading_;
};

using Queues = Registry<cl_command_queue, Queue>;

/// Holds a shared lock on a queue's `order`, if the queue is known.
class Turn {
 public:
  explicit Turn(cl_command_queue handle)
      : queue_(Queues::instance().find(handle)), lock_(queue_ ? Lock(queue_->order) : Lock()) {}

 private:
  using Lock = std::shared_lock<std::shared_timed_mutex>;

  std::shared_ptr<Queue> queue_;
  Lock lock_;
};

/// A launch that the layer runs returns the event of a marker. This makes that event look like a kernel's.
struct LaunchEvent {
  cl_command_type command = CL_COMMAND_NDRANGE_KERNEL;
  /// This is set before the marker can complete.
  std::atomic<cl_ulong> duration_ns = 0;
};

using LaunchEvents = Registry<cl_event, LaunchEvent>;

}  // namespace wattbench::coexec
