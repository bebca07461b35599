// The program's own commands on buffers go to its driver unchanged. The layer only notes which ones write.
#include <tuple>

#include "opencl/coexec/layer/hooks.hpp"
#include "opencl/coexec/layer/memory/buffers.hpp"
#include "opencl/coexec/layer/objects/queues.hpp"

namespace wattbench::coexec {
namespace {

std::vector<std::shared_ptr<Buffer>> known_among(std::span<const cl_mem> handles) {
  std::vector<std::shared_ptr<Buffer>> known;
  for (cl_mem handle : handles) {
    if (auto buffer = Buffers::instance().find(handle)) {
      known.push_back(std::move(buffer));
    }
  }
  return known;
}

template <auto Enqueue, typename... Arguments>
cl_int reading_command(cl_command_queue queue, Arguments... arguments) {
  const Turn turn(queue);
  return (below.*Enqueue)(queue, arguments...);
}

template <auto Enqueue, typename... Arguments>
cl_int write_to(std::span<const cl_mem> targets, cl_command_queue queue, Arguments... arguments) {
  const Turn turn(queue);
  std::tuple all(queue, arguments...);
  return enqueue_write(known_among(targets), std::get<cl_event*>(all), [&](cl_event* event) {
    std::get<cl_event*>(all) = event;
    return std::apply(below.*Enqueue, all);
  });
}

/// `Target` is the index of the written buffer among the arguments that follow the queue.
template <auto Enqueue, std::size_t Target, typename... Arguments>
cl_int writing_command(cl_command_queue queue, Arguments... arguments) {
  return write_to<Enqueue>(std::array{std::get<Target>(std::tuple(arguments...))}, queue, arguments...);
}

cl_int native_kernel(cl_command_queue queue, void (*function)(void*), void* data, std::size_t bytes,
                     cl_uint count, const cl_mem* buffers, const void** locations, cl_uint waits,
                     const cl_event* wait_list, cl_event* event) {
  return write_to<&cl_icd_dispatch::clEnqueueNativeKernel>({buffers, buffers == nullptr ? 0 : count}, queue,
                                                           function, data, bytes, count, buffers, locations,
                                                           waits, wait_list, event);
}

void* map_buffer(cl_command_queue queue, cl_mem handle, cl_bool blocks, cl_map_flags flags, std::size_t first,
                 std::size_t bytes, cl_uint waits, const cl_event* wait_list, cl_event* event, cl_int* code) {
  const Turn turn(queue);
  void* const address =
      below.clEnqueueMapBuffer(queue, handle, blocks, flags, first, bytes, waits, wait_list, event, code);
  if (const auto buffer = Buffers::instance().find(handle); buffer && address != nullptr) {
    const std::lock_guard lock(buffer->mutex);
    ++buffer->mappings;
    buffer->is_mapped_for_writing = buffer->is_mapped_for_writing || flags != CL_MAP_READ;
  }
  return address;
}

cl_int unmap(cl_command_queue queue, cl_mem handle, void* address, cl_uint waits, const cl_event* wait_list,
             cl_event* event) {
  cl_mem written = nullptr;
  if (const auto buffer = Buffers::instance().find(handle)) {
    const std::lock_guard lock(buffer->mutex);
    written = buffer->is_mapped_for_writing ? handle : nullptr;
    buffer->mappings -= buffer->mappings > 0 ? 1 : 0;
    buffer->is_mapped_for_writing = buffer->is_mapped_for_writing && buffer->mappings > 0;
  }
  return write_to<&cl_icd_dispatch::clEnqueueUnmapMemObject>(std::array{written}, queue, handle, address,
                                                             waits, wait_list, event);
}

}  // namespace

void hook_transfers(cl_icd_dispatch& table) {
  using Table = cl_icd_dispatch;
  table.clEnqueueReadBuffer = reading_command<&Table::clEnqueueReadBuffer>;
  table.clEnqueueReadBufferRect = reading_command<&Table::clEnqueueReadBufferRect>;
  table.clEnqueueCopyBufferToImage = reading_command<&Table::clEnqueueCopyBufferToImage>;
  table.clEnqueueWriteBuffer = writing_command<&Table::clEnqueueWriteBuffer, 0>;
  table.clEnqueueWriteBufferRect = writing_command<&Table::clEnqueueWriteBufferRect, 0>;
  table.clEnqueueFillBuffer = writing_command<&Table::clEnqueueFillBuffer, 0>;
  table.clEnqueueCopyBuffer = writing_command<&Table::clEnqueueCopyBuffer, 1>;
  table.clEnqueueCopyBufferRect = writing_command<&Table::clEnqueueCopyBufferRect, 1>;
  table.clEnqueueCopyImageToBuffer = writing_command<&Table::clEnqueueCopyImageToBuffer, 1>;
  table.clEnqueueNativeKernel = native_kernel;
  table.clEnqueueMapBuffer = map_buffer;
  table.clEnqueueUnmapMemObject = unmap;
}

}  // namespace wattbench::coexec
