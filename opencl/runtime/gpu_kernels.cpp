#include "opencl/runtime/gpu_kernels.hpp"

#include <algorithm>
#include <bit>
#include <deque>
#include <thread>

#include "base/text/time.hpp"
#include "opencl/runtime/api.hpp"
#include "opencl/runtime/kernel_source.hpp"

namespace wattbench {
namespace {

constexpr int steps_per_item = 512;
constexpr int chains_per_item = 16;
constexpr int reads_per_item = 8;
constexpr std::size_t widest_group = 256;
/// A batch must be long enough to hide the gap between launches, yet not freeze a display or delay a stop.
constexpr Nanoseconds least_batch_time = 5ms;
constexpr std::size_t most_launches_queued = 4;

class GpuKernel : public Kernel {
 public:
  [[nodiscard]] std::uint64_t batch_units() const final { return batch_units_; }

  void run(std::uint64_t units) final {
    explaining_errors([&] {
      await_queue_of(most_launches_queued - 1);
      before_launch(units);
      queue.enqueueNDRangeKernel(kernel, cl::NullRange, static_cast<std::size_t>(units) * group_size,
                                 group_size, nullptr, &queued_.emplace_back());
      queue.flush();
    });
  }

  void drain() final {
    explaining_errors([this] { await_queue_of(0); });
  }

  /// Doubles the batch until it lasts long enough. This also keeps the slow first launches out of the phase.
  void find_batch() {
    for (int slow_launches = 0; slow_launches < 2;) {
      const Instant start = BootClock::now();
      run(batch_units_);
      drain();
      if (BootClock::now() - start >= least_batch_time || batch_units_ * group_size >= (1U << 30U)) {
        ++slow_launches;
      } else {
        slow_launches = 0;
        batch_units_ *= 2;
      }
    }
  }

 protected:
  GpuKernel(std::size_t device_index, const char* name)
      : device(device_at(device_index)),
        context(device),
        queue(context, device),
        program(context, kernel_source("runtime/loads.cl")),
        sink_(context, CL_MEM_WRITE_ONLY, sizeof(cl_uint)) {
    program.build(
        fmt::format("-cl-mad-enable -DSTEPS={} -DREADS={}", steps_per_item, reads_per_item).c_str());
    kernel = cl::Kernel(program, name);
    kernel.setArg(0, sink_);
    group_size =
        std::bit_floor(std::min(widest_group, kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(device)));
  }

  virtual void before_launch(std::uint64_t /*units*/) {}

  cl::Device device;
  cl::Context context;
  cl::CommandQueue queue;
  cl::Program program;
  cl::Kernel kernel;
  std::size_t group_size = 0;

 private:
  /// Polls and sleeps. NVIDIA's own wait spins a core, and that power would be attributed to the GPU.
  void await_queue_of(std::size_t launches) {
    while (queued_.size() > launches) {
      const cl_int status = queued_.front().getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>();
      if (status < 0) {
        throw cl::Error(status, "kernel");
      }
      if (status == CL_COMPLETE) {
        queued_.pop_front();
      } else {
        std::this_thread::sleep_for(1ms);
      }
    }
  }

  cl::Buffer sink_;
  std::deque<cl::Event> queued_;
  std::uint64_t batch_units_ = 1;
};

class ComputeKernel final : public GpuKernel {
 public:
  explicit ComputeKernel(std::size_t device_index) : GpuKernel(device_index, "compute") {
    kernel.setArg(1, -1.9F);
  }

  [[nodiscard]] double work_per_unit() const override {
    return 2.0 * steps_per_item * chains_per_item * static_cast<double>(group_size);
  }
};

class StreamKernel final : public GpuKernel {
 public:
  explicit StreamKernel(std::size_t device_index) : GpuKernel(device_index, "stream") {
    // A large GPU's cache holds 50 MB, which must stay a small share of the buffer.
    const bool is_large =
        (device.getInfo<CL_DEVICE_TYPE>() & CL_DEVICE_TYPE_CPU) == 0 && sizeof(std::size_t) == 8;
    const cl_ulong wanted_bytes = is_large ? 4ULL << 30U : 512ULL << 20U;
    const cl_ulong largest_buffer_bytes = device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>();
    const cl_ulong memory_bytes = device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>();
    const cl_ulong allowed_bytes = std::min(largest_buffer_bytes, memory_bytes / 4);
    const auto bytes = static_cast<std::size_t>(std::bit_floor(std::min(wanted_bytes, allowed_bytes)));
    data_ = cl::Buffer(context, CL_MEM_READ_WRITE, bytes);
    cl::Kernel fill(program, "fill");
    fill.setArg(0, data_);
    queue.enqueueNDRangeKernel(fill, cl::NullRange, bytes / sizeof(cl_uint));
    queue.finish();
    kernel.setArg(1, data_);
    kernel.setArg(3, static_cast<cl_uint>(bytes / tile_bytes() - 1));
  }

  [[nodiscard]] double work_per_unit() const override { return static_cast<double>(tile_bytes()); }

 private:
  [[nodiscard]] std::size_t tile_bytes() const { return group_size * reads_per_item * sizeof(cl_uint4); }

  void before_launch(std::uint64_t units) override {
    kernel.setArg(2, next_tile_);
    next_tile_ += static_cast<cl_uint>(units);
  }

  cl::Buffer data_;
  cl_uint next_tile_ = 0;
};

template <typename Kind>
std::unique_ptr<Kernel> make(std::size_t device_index) {
  auto kernel = explaining_errors([&] { return std::make_unique<Kind>(device_index); });
  kernel->find_batch();
  return kernel;
}

}  // namespace

std::unique_ptr<Kernel> make_gpu_compute_kernel(std::size_t device_index) {
  return make<ComputeKernel>(device_index);
}

std::unique_ptr<Kernel> make_gpu_memory_kernel(std::size_t device_index) {
  return make<StreamKernel>(device_index);
}

}  // namespace wattbench
