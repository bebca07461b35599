#pragma once

#include <mutex>
#include <shared_mutex>

#include "opencl/coexec/layer/devices.hpp"
#include "opencl/coexec/layer/registry.hpp"

namespace wattbench::coexec {

/// One of the program's queues. It stands still while a launch is divided, so the layer has its own beside
/// it.
class Queue {
 public:
  explicit Queue(cl_command_queue queue);

  /// For the main device's chunks, and for reading inputs meanwhile. They throw DriverError.
  cl_command_queue computing() { return own(computing_); }
  cl_command_queue reading() { return own(reading_); }

  cl_context context;
  const DeviceFacts facts;
  /// Null if its device is none of those listed.
  Device* const device;
  const bool is_out_of_order;
  /// The driver runs each command as it is enqueued, and cannot wait for one that is held back.
  const bool runs_at_once;
  /// Runs its launches in turn.
  Worker lane;
  /// Held shared to enqueue a command, and alone to enqueue the two ends of a divided launch with none
  /// between.
  std::shared_timed_mutex order;

 private:
  cl_command_queue own(Shared<cl_command_queue>& queue);

  std::mutex mutex_;
  Shared<cl_command_queue> computing_;
  Shared<cl_command_queue> reading_;
};

using Queues = Registry<cl_command_queue, Queue>;

/// Holds a queue's `order` shared, if the queue is known.
class Turn {
 public:
  explicit Turn(cl_command_queue handle)
      : queue_(Queues::instance().find(handle)), lock_(queue_ ? Lock(queue_->order) : Lock()) {}

 private:
  using Lock = std::shared_lock<std::shared_timed_mutex>;

  std::shared_ptr<Queue> queue_;
  Lock lock_;
};

}  // namespace wattbench::coexec
