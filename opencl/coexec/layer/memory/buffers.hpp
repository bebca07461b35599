#pragma once

#include <deque>
#include <mutex>
#include <span>

#include "opencl/coexec/layer/devices.hpp"
#include "opencl/coexec/layer/hooks.hpp"
#include "opencl/coexec/layer/memory/host_access.hpp"

namespace wattbench::coexec {

using Version = std::uint64_t;

/// Tracks changes to the bytes of a buffer and its sub-buffers. The version advances when a write has
/// completed, and not when it is enqueued, because queues and events can reorder the commands.
class Contents {
 public:
  struct Stamp {
    Version version = 0;
    Clock::time_point since;
  };
  /// Returns the current version. Call it when a launch is ready to run.
  Stamp stamp();

  /// Call these before and after enqueueing a write. The event is null if enqueueing failed.
  void begin_write();
  void end_write(const Shared<cl_event>& event);
  void change();
  /// Notes that the bytes can change without the layer seeing it. Every later stamp has a new version.
  void lose_track();

 private:
  std::mutex mutex_;
  Stamp stamp_{1, Clock::now()};
  std::deque<Shared<cl_event>> writes_;
  int enqueueing_ = 0;
  bool is_tracked_ = true;
};

/// A helper's copy of a buffer. Only that helper's runner changes it.
struct Mirror {
  /// The memory behind the buffer, if the helper is a CPU.
  std::optional<HostBytes> memory;
  Shared<cl_mem> handle;
  std::atomic<Version> version = 0;
  /// If a launch ends before the copy is complete, the next launch continues it from here.
  std::atomic<std::size_t> valid_bytes = 0;

  [[nodiscard]] std::size_t bytes_at(Version wanted) const {
    return version == wanted ? valid_bytes.load() : 0;
  }
};

/// One of the program's buffers or sub-buffers.
struct Buffer {
  explicit Buffer(cl_mem buffer);

  [[nodiscard]] bool overlaps(const Buffer& other) const;

  cl_mem handle;
  cl_mem parent;
  cl_mem_flags flags;
  std::size_t first_byte;
  std::size_t bytes;
  /// The address of the memory that the program supplied for the buffer, or 0.
  std::uintptr_t host_address = 0;
  std::shared_ptr<Contents> contents;
  /// There is one mirror for each device.
  std::vector<Mirror> mirrors;

  std::mutex mutex;
  std::size_t mappings = 0;
  /// This holds until the last mapping ends, because two mappings can have the same address.
  bool is_mapped_for_writing = false;
};

using Buffers = Registry<cl_mem, Buffer>;

/// Enqueues a command that may write those buffers. `enqueue` is told where to store the command's event.
cl_int enqueue_write(std::span<const std::shared_ptr<Buffer>> buffers, cl_event* event,
                     const std::function<cl_int(cl_event*)>& enqueue);

}  // namespace wattbench::coexec
