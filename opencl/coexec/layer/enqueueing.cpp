// A launch enters the program's queue either unchanged, or as two markers between which the layer runs it.
#include <algorithm>
#include <thread>

#include "opencl/coexec/layer/hooks.hpp"
#include "opencl/coexec/layer/objects/queues.hpp"
#include "opencl/coexec/layer/recorder.hpp"
#include "opencl/coexec/layer/sharing/launch.hpp"

namespace wattbench::coexec {
namespace {

/// The number of launches that the queues' workers have yet to finish.
std::atomic<int> unfinished_launches = 0;

/// The arguments of the program's call to enqueue a launch.
struct Call {
  cl_command_queue queue;
  cl_kernel kernel;
  Range range;
  cl_uint waits;
  const cl_event* wait_list;
  cl_event* event;
  cl_command_type command = CL_COMMAND_NDRANGE_KERNEL;

  cl_int pass_on(cl_event* own_event) const {
    return command == CL_COMMAND_TASK
               ? below.clEnqueueTask(queue, kernel, waits, wait_list, own_event)
               : below.clEnqueueNDRangeKernel(queue, kernel, range.dimensions, range.offset, range.global,
                                              range.local, waits, wait_list, own_event);
  }
};

cl_int pass_whole(const Call& call, const Launch& launch, const std::string& disincentive) {
  std::vector<std::shared_ptr<Buffer>> written;
  for (const Operand& operand : launch.operands) {
    if (operand.is_written) {
      written.push_back(operand.buffer);
    }
  }
  const Turn turn(call.queue);
  const cl_int code =
      enqueue_write(written, call.event, [&](cl_event* event) { return call.pass_on(event); });
  if (code == CL_SUCCESS) {
    if (launch.queue && launch.queue->device != nullptr) {
      record_groups(launch.function->name, launch.main_index(), launch.groups());
    }
    record_launch(launch.function->name,
                  {.launches = 1, .obstacle = launch.obstacle, .disincentive = disincentive});
  }
  return code;
}

Shared<cl_event> marker(cl_command_queue queue, cl_uint waits, const cl_event* wait_list) {
  cl_event event = nullptr;
  check(below.clEnqueueMarkerWithWaitList(queue, waits, wait_list, &event), "enqueueing a marker");
  return adopt(event);
}

/// Runs the launch once `ready` has completed, and returns the status for the launch's event.
cl_int run_after(cl_event ready, Launch launch, LaunchEvent& event) noexcept {
  try {
    await(ready, "a command that it waited for");
    const auto start = Clock::now();
    lead(std::move(launch));
    event.duration_ns = static_cast<cl_ulong>(Nanoseconds(Clock::now() - start).count());
    return CL_COMPLETE;
  } catch (const std::exception& error) {
    record_note(std::string("a launch failed on the program's own device: ") + error.what());
    const auto* const known = dynamic_cast<const DriverError*>(&error);
    return known != nullptr && known->code() < 0 ? known->code() : CL_OUT_OF_HOST_MEMORY;
  }
}

void give_event(const Call& call, cl_event end, const std::shared_ptr<LaunchEvent>& record) {
  if (call.event != nullptr) {
    LaunchEvents::instance().put(end, record);
    below.clRetainEvent(end);
    *call.event = end;
  }
}

/// Enqueues a launch for the layer to run. If this returns nothing or throws, it must be passed on.
std::optional<cl_int> take_over(const Call& call, Launch& launch) {
  const std::shared_ptr<Queue> queue = launch.queue;
  // Another thread may be blocked in a command that cannot end until this thread continues.
  const std::unique_lock turn(queue->order, 2ms);
  if (!turn) {
    return std::nullopt;
  }
  launch.hold(call.kernel);
  const auto record = std::make_shared<LaunchEvent>();
  record->command = call.command;
  const auto ready = marker(call.queue, call.waits, call.wait_list);
  if (queue->runs_at_once) {
    if (status_of(ready.get()) != CL_COMPLETE) {
      return std::nullopt;
    }
    const cl_int status = run_after(ready.get(), std::move(launch), *record);
    cl_event end = nullptr;
    const cl_int code =
        status == CL_COMPLETE ? below.clEnqueueMarkerWithWaitList(call.queue, 0, nullptr, &end) : status;
    if (code == CL_SUCCESS) {
      give_event(call, adopt(end).get(), record);
    }
    return code;
  }
  below.clFlush(call.queue);
  const auto done = create("making an event", below.clCreateUserEvent, queue->context);
  cl_event gate = done.get();
  give_event(call, marker(call.queue, 1, &gate).get(), record);
  ++unfinished_launches;
  queue->worker.post([ready, done, record, launch = std::move(launch)]() mutable {
    below.clSetUserEventStatus(done.get(), run_after(ready.get(), std::move(launch), *record));
    --unfinished_launches;
  });
  return CL_SUCCESS;
}

/// A program can enqueue thousands of launches before the first has shown that they are too short to share.
void limit_backlog(const Launch& launch) {
  constexpr std::size_t most_unwatched_backlog = 8;
  if (settings().policy != Policy::always_share) {
    launch.queue->worker.await_backlog(most_unwatched_backlog, 2ms);
  }
}

cl_int enqueue(const Call& call) noexcept {
  const auto kernel = Kernels::instance().find(call.kernel);
  if (!kernel) {
    return call.pass_on(call.event);
  }
  Launch launch = describe_launch(Queues::instance().find(call.queue), call.kernel, *kernel, call.range);
  if (!launch.obstacle.empty()) {
    return pass_whole(call, launch, "");
  }
  std::string disincentive = disincentive_of(launch);
  if (disincentive.empty()) {
    limit_backlog(launch);
    std::optional<cl_int> code;
    if_possible([&] { code = take_over(call, launch); });
    if (code) {
      return *code;
    }
    disincentive = "its queue was held up by another thread or an event";
  }
  return pass_whole(call, launch, disincentive);
}

}  // namespace

void await_launches() {
  // A launch may be waiting for an event that never completes.
  const auto limit = Clock::now() + 3s;
  while (unfinished_launches > 0 && Clock::now() < limit) {
    std::this_thread::sleep_for(1ms);
  }
}

void hook_launches(cl_icd_dispatch& table) {
  table.clEnqueueNDRangeKernel = [](cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                                    const std::size_t* offset, const std::size_t* global,
                                    const std::size_t* local, cl_uint waits, const cl_event* wait_list,
                                    cl_event* event) {
    return enqueue({queue, kernel, {dimensions, offset, global, local}, waits, wait_list, event});
  };
  table.clEnqueueTask = [](cl_command_queue queue, cl_kernel kernel, cl_uint waits, const cl_event* wait_list,
                           cl_event* event) {
    const std::size_t one = 1;
    return enqueue({queue, kernel, {1, nullptr, &one, &one}, waits, wait_list, event, CL_COMMAND_TASK});
  };
}

}  // namespace wattbench::coexec
