#pragma once

#include <deque>
#include <mutex>
#include <span>

#include "opencl/coexec/layer/devices.hpp"
#include "opencl/coexec/layer/memory/host_access.hpp"
#include "opencl/coexec/layer/registry.hpp"

namespace wattbench::coexec {

using Version = std::uint64_t;

/// The bytes of a buffer, which its sub-buffers share. Their version moves on when a write is seen to have
/// ended. The order of enqueueing would not do, since queues and events can change it.
class Contents {
 public:
  struct Stamp {
    Version version = 0;
    Clock::time_point since;
  };
  /// Holds for a launch whose turn has come.
  Stamp stamp();

  /// These go round the call that enqueues a write. The event is null if that failed.
  void begin_write();
  void end_write(const Shared<cl_event>& event);
  void change();
  /// They can change unseen, so that every stamp is a new one.
  void lose_track();

 private:
  std::mutex mutex_;
  Stamp stamp_{1, Clock::now()};
  std::deque<Shared<cl_event>> writes_;
  int enqueueing_ = 0;
  bool is_tracked_ = true;
};

/// A helper's copy of a buffer. Only its runner changes it.
struct Mirror {
  /// What a CPU's buffer lies in.
  std::optional<HostBytes> memory;
  Shared<cl_mem> handle;
  std::atomic<Version> version = 0;
  /// A copy that one launch cuts short goes on in the next.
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
  /// Of the memory that the program gave it, if any.
  std::uintptr_t host_address = 0;
  std::shared_ptr<Contents> contents;
  /// One for each device.
  std::vector<Mirror> mirrors;

  std::mutex mutex;
  std::size_t mappings = 0;
  /// Any of those may be, since two can have one address.
  bool is_mapped_for_writing = false;
};

using Buffers = Registry<cl_mem, Buffer>;

/// Enqueues a command that may write those buffers. `enqueue` takes the place for its event.
cl_int enqueue_write(std::span<const std::shared_ptr<Buffer>> buffers, cl_event* event,
                     const std::function<cl_int(cl_event*)>& enqueue);

}  // namespace wattbench::coexec
