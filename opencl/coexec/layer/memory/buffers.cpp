#include "opencl/coexec/layer/memory/buffers.hpp"

#include <string_view>
#include <tuple>

#include "opencl/coexec/layer/hooks.hpp"

namespace wattbench::coexec {
namespace {

/// This is set once the program has looked up a vendor's own command, which bypasses the layer.
std::atomic<bool> has_unseen_commands = false;

bool has_ended(const Shared<cl_event>& write) { return status_of(write.get()) <= CL_COMPLETE; }

template <auto Create, typename... Arguments>
cl_mem create_buffer(Arguments... arguments) {
  cl_mem buffer = (below.*Create)(arguments...);
  if (buffer != nullptr) {
    if_possible([&] { Buffers::instance().put(buffer, std::make_shared<Buffer>(buffer)); });
  }
  return buffer;
}

/// An image may be a view of a buffer.
template <auto Create, typename... Arguments>
cl_mem create_image(Arguments... arguments) {
  const auto* const description = std::get<const cl_image_desc*>(std::tuple(arguments...));
  if (const auto buffer = Buffers::instance().find(description == nullptr ? nullptr : description->buffer)) {
    buffer->contents->lose_track();
  }
  return (below.*Create)(arguments...);
}

template <auto Find, typename... Arguments>
void* find_extension(Arguments... arguments) {
  void* const address = (below.*Find)(arguments...);
  const char* const name = std::get<const char*>(std::tuple(arguments...));
  if (address != nullptr && std::string_view(name).starts_with("clEnqueue")) {
    has_unseen_commands = true;
  }
  return address;
}

cl_int release_buffer(cl_mem handle) {
  std::shared_ptr<Buffer> gone = Buffers::instance().release(handle);
  if (gone && gone->parent != nullptr) {
    gone = Buffers::instance().release(gone->parent);
  }
  if (gone) {
    // The events of its writes might keep the buffer alive.
    gone->contents->lose_track();
  }
  return below.clReleaseMemObject(handle);
}

}  // namespace

Contents::Stamp Contents::stamp() {
  const std::lock_guard lock(mutex_);
  if (std::erase_if(writes_, has_ended) > 0 || enqueueing_ > 0 || !is_tracked_ || has_unseen_commands) {
    stamp_ = {stamp_.version + 1, Clock::now()};
  }
  return stamp_;
}

void Contents::begin_write() {
  const std::lock_guard lock(mutex_);
  ++enqueueing_;
}

void Contents::end_write(const Shared<cl_event>& event) {
  const std::lock_guard lock(mutex_);
  --enqueueing_;
  if (event && is_tracked_) {
    writes_.push_back(event);
  }
  // The events would otherwise pile up in a program whose launches are never divided.
  constexpr std::size_t most_kept = 16;
  while (writes_.size() > most_kept && has_ended(writes_.front())) {
    writes_.pop_front();
    stamp_ = {stamp_.version + 1, Clock::now()};
  }
}

void Contents::change() {
  const std::lock_guard lock(mutex_);
  stamp_ = {stamp_.version + 1, Clock::now()};
}

void Contents::lose_track() {
  const std::lock_guard lock(mutex_);
  is_tracked_ = false;
  writes_.clear();
}

Buffer::Buffer(cl_mem buffer)
    : handle(buffer),
      parent(info<cl_mem>(below.clGetMemObjectInfo, buffer, CL_MEM_ASSOCIATED_MEMOBJECT)),
      flags(info<cl_mem_flags>(below.clGetMemObjectInfo, buffer, CL_MEM_FLAGS)),
      first_byte(info<std::size_t>(below.clGetMemObjectInfo, buffer, CL_MEM_OFFSET)),
      bytes(info<std::size_t>(below.clGetMemObjectInfo, buffer, CL_MEM_SIZE)),
      contents(std::make_shared<Contents>()),
      mirrors(devices().size()) {
  if (parent != nullptr) {
    const auto whole = Buffers::instance().find(parent);
    if (!whole) {
      throw DriverError("finding a sub-buffer's parent", CL_INVALID_MEM_OBJECT);
    }
    contents = whole->contents;
    Buffers::instance().retain(parent);
  }
  // On a CPU, some programs change such memory without mapping it, and that works.
  if ((flags & CL_MEM_USE_HOST_PTR) != 0) {
    contents->lose_track();
    host_address =
        reinterpret_cast<std::uintptr_t>(info<void*>(below.clGetMemObjectInfo, buffer, CL_MEM_HOST_PTR));
  }
}

bool Buffer::overlaps(const Buffer& other) const {
  const auto meet = [&](std::uintptr_t start, std::uintptr_t other_start) {
    return start < other_start + other.bytes && other_start < start + bytes;
  };
  return contents == other.contents
             ? meet(first_byte, other.first_byte)
             : host_address != 0 && other.host_address != 0 && meet(host_address, other.host_address);
}

cl_int enqueue_write(std::span<const std::shared_ptr<Buffer>> buffers, cl_event* event,
                     const std::function<cl_int(cl_event*)>& enqueue) {
  if (buffers.empty()) {
    return enqueue(event);
  }
  for (const auto& buffer : buffers) {
    buffer->contents->begin_write();
  }
  cl_event own = nullptr;
  const cl_int code = enqueue(&own);
  const Shared<cl_event> write = code == CL_SUCCESS ? adopt(own) : nullptr;
  for (const auto& buffer : buffers) {
    buffer->contents->end_write(write);
  }
  if (write && event != nullptr) {
    below.clRetainEvent(own);
    *event = own;
  }
  return code;
}

void hook_buffers(cl_icd_dispatch& table) {
  using Table = cl_icd_dispatch;
  table.clCreateBuffer = create_buffer<&Table::clCreateBuffer>;
  table.clCreateSubBuffer = create_buffer<&Table::clCreateSubBuffer>;
  table.clCreateBufferWithProperties = create_buffer<&Table::clCreateBufferWithProperties>;
  table.clCreateImage = create_image<&Table::clCreateImage>;
  table.clCreateImageWithProperties = create_image<&Table::clCreateImageWithProperties>;
  table.clGetExtensionFunctionAddress = find_extension<&Table::clGetExtensionFunctionAddress>;
  table.clGetExtensionFunctionAddressForPlatform =
      find_extension<&Table::clGetExtensionFunctionAddressForPlatform>;
  hook_references<Buffers, &Table::clRetainMemObject, &Table::clReleaseMemObject>(table);
  table.clReleaseMemObject = release_buffer;
}

}  // namespace wattbench::coexec
