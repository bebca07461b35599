#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <type_traits>

#include "base/text/time.hpp"

namespace cl {
class Buffer;
class Kernel;
class Program;
}  // namespace cl

// One OpenCL device and its in-order queue, without the library's slow header. Errors are Failures.
namespace wattbench {

struct DeviceLimits {
  std::string name;
  bool is_cpu = false;
  bool has_fp64 = false;
  std::size_t compute_units = 0;
  std::size_t largest_group = 0;
  std::size_t local_memory_bytes = 0;
  std::uint64_t memory_bytes = 0;
  std::uint64_t largest_buffer_bytes = 0;
};

/// Copies share the memory.
struct DeviceBuffer {
  std::shared_ptr<cl::Buffer> handle;
  std::size_t bytes = 0;
};

/// A kernel with its arguments, which stay set from launch to launch. It does not keep its buffers alive.
class DeviceKernel {
 public:
  DeviceKernel() = default;

  /// Sets the arguments from the first on: buffers, and numbers of exactly the kernel's types.
  template <typename... Arguments>
  DeviceKernel& with(const Arguments&... arguments) {
    unsigned index = 0;
    (set(index++, arguments), ...);
    return *this;
  }

  void set(unsigned index, const DeviceBuffer& buffer);
  template <typename Value>
    requires std::is_trivially_copyable_v<Value>
  void set(unsigned index, const Value& value) {
    set_bytes(index, &value, sizeof value);
  }

 private:
  friend class DeviceProgram;
  friend class Session;
  void set_bytes(unsigned index, const void* value, std::size_t bytes);

  std::shared_ptr<cl::Kernel> handle_;
  std::string name_;
};

class DeviceProgram {
 public:
  /// Each call gives a kernel with arguments of its own.
  [[nodiscard]] DeviceKernel kernel(const std::string& name) const;

 private:
  friend class Session;
  std::shared_ptr<cl::Program> handle_;
};

struct Extent {
  std::size_t x = 1;
  std::size_t y = 1;
  std::size_t z = 1;
};

struct KernelProfile {
  std::size_t launches = 0;
  Seconds time{};
};

/// By the device's own clock.
struct DeviceTimes {
  /// From the start of each unbroken run of kernels, fills and copies to its end.
  Seconds kernels{};
  /// Between host and device.
  Seconds transfers{};
  /// Only when profiling.
  std::map<std::string, KernelProfile> by_kernel;
};

/// Macros for a program's source.
using Definitions = std::map<std::string, std::int64_t>;

class Session {
 public:
  /// Profiling times every launch, which slows short ones.
  explicit Session(std::size_t device_index, bool is_profiling = false);
  ~Session();

  [[nodiscard]] const DeviceLimits& limits() const;

  /// Uses the program cache. A failure's message begins with the compiler's log.
  DeviceProgram build(const std::string& source, const Definitions& definitions = {},
                      const std::string& options = "");

  /// Zeroed, and counted against the device's memory for the rest of the session. Throws InputError if the
  /// device has too little.
  DeviceBuffer allocate(std::size_t bytes);
  template <typename Values>
  DeviceBuffer upload(const Values& values) {
    DeviceBuffer buffer = allocate(std::span(values).size_bytes());
    write(buffer, values);
    return buffer;
  }

  /// Both wait for the queue and the transfer. `first` counts values in the buffer.
  template <typename Values>
  void write(const DeviceBuffer& buffer, const Values& values, std::size_t first = 0) {
    write_bytes(buffer, std::as_bytes(std::span(values)), first * sizeof values[0]);
  }
  template <typename Values>
  void read(const DeviceBuffer& buffer, Values& values, std::size_t first = 0) {
    read_bytes(buffer, std::as_writable_bytes(std::span(values)), first * sizeof values[0]);
  }

  // These only queue their work.
  void copy(const DeviceBuffer& from, const DeviceBuffer& to);
  void zero(const DeviceBuffer& buffer);
  /// Rounds `items` up to whole groups.
  void launch(const DeviceKernel& kernel, Extent items, Extent group);

  void finish();
  /// Makes every later wait up to a few hundred microseconds late, where NVIDIA's own would spin a core.
  void sleep_while_waiting();
  /// Finishes, and returns the times since the last call. Whoever queues work for long must call it.
  DeviceTimes take_times();

 private:
  void write_bytes(const DeviceBuffer& buffer, std::span<const std::byte> bytes, std::size_t offset);
  void read_bytes(const DeviceBuffer& buffer, std::span<std::byte> bytes, std::size_t offset);

  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace wattbench
