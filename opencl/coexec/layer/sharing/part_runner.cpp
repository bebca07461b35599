#include <algorithm>

#include "opencl/coexec/layer/sharing/shared_launch.hpp"
#include "opencl/coexec/source/rewriting.hpp"

namespace wattbench::coexec {

PartRunner::PartRunner(const Launch& launch, const DeviceFacts& device, cl_program program,
                       cl_command_queue queue, const std::vector<cl_mem>& buffers)
    : launch_(launch),
      local_(launch.local_on(device)),
      queue_(queue),
      kernel_(create("making the kernel", below.clCreateKernel, program, launch.function->name.c_str())),
      takes_geometry_(info<cl_uint>(below.clGetKernelInfo, kernel(), CL_KERNEL_NUM_ARGS) >
                      launch.arguments.size()) {
  for (cl_uint index = 0; index < launch.arguments.size(); ++index) {
    const Argument& argument = launch.arguments[index];
    const void* value = argument.value.empty() ? nullptr : argument.value.data();
    for (std::size_t operand = 0; operand < buffers.size(); ++operand) {
      if (std::ranges::count(launch.operands[operand].arguments, index) > 0) {
        value = static_cast<const void*>(&buffers[operand]);
      }
    }
    check(below.clSetKernelArg(kernel(), index, argument.size, value), "setting an argument");
  }
}

Shared<cl_event> PartRunner::enqueue(const Box& box) const {
  const Geometry& whole = launch_.geometry;
  if (takes_geometry_) {
    auto index = static_cast<cl_uint>(launch_.arguments.size());
    for (const auto& values : geometry_arguments(whole, box)) {
      check(below.clSetKernelArg(kernel(), index++, sizeof(values), values.data()), "setting the geometry");
    }
  }
  Triple offset{};
  Triple global{};
  for (std::size_t axis = 0; axis < offset.size(); ++axis) {
    offset[axis] = whole.offset[axis] + box.first[axis] * whole.local[axis];
    global[axis] = box.count[axis] * whole.local[axis];
  }
  // A driver that gets the whole range may choose the local size, unless the kernel is told our choice.
  const bool may_choose = !launch_.has_local_size && !takes_geometry_ && global == whole.global;
  cl_event event = nullptr;
  check(below.clEnqueueNDRangeKernel(queue_, kernel(), whole.dimensions, offset.data(), global.data(),
                                     may_choose ? nullptr : local_.data(), 0, nullptr, &event),
        "launching the kernel");
  return adopt(event);
}

void PartRunner::run(GroupRange range) const {
  std::vector<Shared<cl_event>> events;
  try {
    for (const Box& box : boxes_of(launch_.geometry.groups(), range)) {
      events.push_back(enqueue(box));
    }
    for (const auto& event : events) {
      await(event.get(), "running the kernel");
    }
  } catch (const DriverError&) {
    // The commands that were enqueued must not outlive their memory.
    below.clFinish(queue_);
    throw;
  }
}

}  // namespace wattbench::coexec
