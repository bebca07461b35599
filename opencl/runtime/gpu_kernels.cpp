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
constexpr int tensor_steps = 128;
constexpr float chaotic_constant = -1.9F;
/// A buffer of this size fits the last-level cache of a large GPU, and none of its first-level caches.
constexpr cl_ulong cached_bytes = 16ULL << 20U;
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
      const auto groups = static_cast<std::size_t>(before_launch(units));
      queue.enqueueNDRangeKernel(kernel, cl::NullRange, groups * group_size, group_size, nullptr,
                                 &queued_.emplace_back());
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
    program.build(fmt::format("-cl-mad-enable -DSTEPS={} -DREADS={} -DTENSOR_STEPS={} -DWITH_{}",
                              steps_per_item, reads_per_item, tensor_steps, name)
                      .c_str());
    kernel = cl::Kernel(program, name);
    kernel.setArg(0, sink_);
    group_size =
        std::bit_floor(std::min(widest_group, kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(device)));
  }

  /// Sets the arguments for so many units, and returns the number of work-groups to launch.
  virtual std::uint64_t before_launch(std::uint64_t units) { return units; }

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

/// Runs chains of arithmetic in registers.
class ComputeKernel final : public GpuKernel {
 public:
  ComputeKernel(std::size_t device_index, const char* name, int operations_per_step)
      : GpuKernel(device_index, name), operations_per_step_(operations_per_step) {
    kernel.setArg(1, chaotic_constant);
  }

  [[nodiscard]] double work_per_unit() const override {
    return 1.0 * operations_per_step_ * steps_per_item * chains_per_item * static_cast<double>(group_size);
  }

 private:
  int operations_per_step_;
};

/// Runs one warp on one compute unit in sixteen. On more of them, it would teach a model that a busy unit is
/// nearly free, which is not so in real programs. A unit of work is one more round of the kernel's loop.
class NarrowKernel final : public GpuKernel {
 public:
  explicit NarrowKernel(std::size_t device_index)
      : GpuKernel(device_index, "narrow"),
        groups_((device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>() + 15) / 16) {
    group_size = kernel.getWorkGroupInfo<CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE>(device);
    kernel.setArg(1, chaotic_constant);
  }

  [[nodiscard]] double work_per_unit() const override {
    return 2.0 * steps_per_item * static_cast<double>(groups_ * group_size);
  }

 private:
  std::uint64_t before_launch(std::uint64_t units) override {
    kernel.setArg(2, static_cast<cl_uint>(units));
    return groups_;
  }

  std::size_t groups_;
};

/// How a kernel that goes through the tiles of a buffer uses them.
struct TileUse {
  const char* kernel_name;
  /// The work of one work-item, in bytes or FLOP.
  double work_per_item;
  /// The largest size of the buffer.
  cl_ulong most_bytes = ~cl_ulong{0};
  /// The buffer's words are random in these bits, and hold `set_bits` in the others.
  cl_uint random_bits = ~0U;
  cl_uint set_bits = 0;
};

class StreamKernel final : public GpuKernel {
 public:
  StreamKernel(std::size_t device_index, const TileUse& use)
      : GpuKernel(device_index, use.kernel_name), work_per_item_(use.work_per_item) {
    const auto bytes = static_cast<std::size_t>(std::min(use.most_bytes, uncached_bytes()));
    data_ = cl::Buffer(context, CL_MEM_READ_WRITE, bytes);
    cl::Kernel fill(program, "fill");
    fill.setArg(0, data_);
    fill.setArg(1, use.random_bits);
    fill.setArg(2, use.set_bits);
    queue.enqueueNDRangeKernel(fill, cl::NullRange, bytes / sizeof(cl_uint));
    queue.finish();
    kernel.setArg(1, data_);
    kernel.setArg(3, static_cast<cl_uint>(bytes / (group_size * reads_per_item * sizeof(cl_uint4)) - 1));
  }

  [[nodiscard]] double work_per_unit() const override {
    return work_per_item_ * static_cast<double>(group_size);
  }

 private:
  [[nodiscard]] cl_ulong uncached_bytes() const {
    // A large GPU's cache holds 50 MB, which must stay a small share of the buffer.
    const bool is_large =
        (device.getInfo<CL_DEVICE_TYPE>() & CL_DEVICE_TYPE_CPU) == 0 && sizeof(std::size_t) == 8;
    const cl_ulong wanted_bytes = is_large ? 4ULL << 30U : 512ULL << 20U;
    const cl_ulong largest_buffer_bytes = device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>();
    const cl_ulong memory_bytes = device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>();
    return std::bit_floor(std::min({wanted_bytes, largest_buffer_bytes, memory_bytes / 4}));
  }

  std::uint64_t before_launch(std::uint64_t units) override {
    kernel.setArg(2, next_tile_);
    next_tile_ += static_cast<cl_uint>(units);
    return units;
  }

  double work_per_item_;
  cl::Buffer data_;
  cl_uint next_tile_ = 0;
};

template <typename Kind, typename... Arguments>
GpuKernelFactory factory_of(Arguments... arguments) {
  return [=](std::size_t device_index) -> std::unique_ptr<Kernel> {
    auto kernel = explaining_errors([&] { return std::make_unique<Kind>(device_index, arguments...); });
    kernel->find_batch();
    return kernel;
  };
}

}  // namespace

std::map<std::string, GpuKernelFactory> gpu_kernels() {
  constexpr double read_bytes = reads_per_item * sizeof(cl_uint4);
  // In each step, a warp of 32 items multiplies a 16 x 16 by a 16 x 8 matrix 16 times.
  constexpr double tensor_flop = tensor_steps * 16 * (2.0 * 16 * 16 * 8) / 32;
  // The operands fit a first-level cache. A product then costs about as many watts as it does in cuBLAS.
  constexpr cl_ulong tile_bytes = widest_group * reads_per_item * sizeof(cl_uint4);
  // A word holds two halves, each with a random sign and a size between 0.5 and 2.
  constexpr TileUse tensor{"tensor", tensor_flop, tile_bytes, 0x87FF87FF, 0x38003800};
  return {{"compute", factory_of<ComputeKernel>("compute", 2)},
          {"double", factory_of<ComputeKernel>("compute_double", 2)},
          {"integer", factory_of<ComputeKernel>("compute_integer", 3)},
          {"narrow", factory_of<NarrowKernel>()},
          {"memory", factory_of<StreamKernel>(TileUse{"stream", read_bytes})},
          {"update", factory_of<StreamKernel>(TileUse{"update", 2 * read_bytes})},
          {"cache", factory_of<StreamKernel>(TileUse{"stream", read_bytes, cached_bytes})},
          {"tensor", factory_of<StreamKernel>(tensor)}};
}

}  // namespace wattbench
