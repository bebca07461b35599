#include "opencl/sweep/runners/device_runner.hpp"

#include <algorithm>

#include "base/text/quantity.hpp"

namespace wattbench::sweep {
namespace {

cl::NDRange range_of(const std::vector<std::uint64_t>& sizes) {
  std::array<std::size_t, 3> sides{};
  std::ranges::copy(sizes, sides.begin());
  const auto [x, y, z] = sides;
  return std::array{cl::NullRange, cl::NDRange(x), cl::NDRange(x, y), cl::NDRange(x, y, z)}.at(sizes.size());
}

void require_device_memory(const cl::Device& device, const Description& kernel, const Shape& shape) {
  double total = 0;
  double largest = 0;
  double local = 0;
  for (const Argument& argument : kernel.arguments) {
    if (argument.buffer == Buffer::local) {
      local += bytes_of(argument, shape);
    } else if (argument.buffer) {
      total += bytes_of(argument, shape);
      largest = std::max(largest, bytes_of(argument, shape));
    }
  }
  const auto require = [&](double needed, cl_ulong limit, const char* what) {
    if (needed > static_cast<double>(limit)) {
      throw InputError("too little device memory: {} is needed {}, and {} allows {}", format_bytes(needed),
                       what, device.getInfo<CL_DEVICE_NAME>(), format_bytes(static_cast<double>(limit)));
    }
  };
  require(total, device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>(), "in all");
  require(largest, device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>(), "in one buffer");
  require(local, device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>(), "in local memory");
}

/// Times by the host's clock like the other back ends, so that the overhead of a launch is included.
class DeviceRunner final : public Runner {
 public:
  DeviceRunner(const Description& kernel, const Shape& shape, const Range& range, OpenDevice device,
               cl::Kernel built, Traffic traffic)
      : arguments_(kernel.arguments),
        shape_(shape),
        range_(range),
        global_(range_of(range.global)),
        local_(range_of(range.local)),
        traffic_(traffic),
        device_(std::move(device)),
        kernel_(std::move(built)) {
    require_device_memory(device_.part.device, kernel, shape);
    for (const Argument& argument : arguments_) {
      buffers_.push_back(argument.is_sent() || argument.is_fetched() ? allocate(argument) : cl::Buffer());
    }
    values_ = make_values(kernel, shape);
    for (cl_uint index = 0; index < arguments_.size(); ++index) {
      set_argument(index);
    }
    send();
  }

  // PoCL crashes if the process exits while it still compiles a queued kernel.
  ~DeviceRunner() override { clFinish(device_.queue()); }

  Nanoseconds execute() override {
    return explaining_errors([this] {
      if (traffic_ == Traffic::none) {
        launch();
        return Nanoseconds{};
      }
      const bool is_all = traffic_ == Traffic::all;
      const Nanoseconds sending = send(is_all ? &Argument::is_sent : &Argument::is_overwritten);
      launch();
      return sending + (is_all ? fetch() : 0ns);
    });
  }

  const std::vector<Values>& outcome() override {
    if (traffic_ != Traffic::all) {
      explaining_errors([this] {
        send();
        launch();
        fetch();
      });
    }
    return values_;
  }

  [[nodiscard]] Placement placement() const override { return device_.part.placement; }

 private:
  /// Drivers allocate the memory at its first use, so a shortage may show only when the buffer is zeroed.
  cl::Buffer allocate(const Argument& argument) {
    const double bytes = bytes_of(argument, shape_);
    try {
      const auto size = static_cast<std::size_t>(bytes);
      cl::Buffer buffer(device_.context, CL_MEM_READ_WRITE, size);
      for (const Enqueuer& step : zeroing_steps(device_.queue, buffer, size)) {
        step(nullptr);
      }
      device_.queue.finish();
      return buffer;
    } catch (const cl::Error& error) {
      throw InputError("too little device memory is free: {} could not provide another {} (OpenCL error {})",
                       device_.part.device.getInfo<CL_DEVICE_NAME>(), format_bytes(bytes), error.err());
    }
  }

  void set_argument(cl_uint index) {
    const Argument& argument = arguments_[index];
    try {
      if (!argument.buffer) {
        kernel_.setArg(index, values_[index].initial.size(), values_[index].initial.data());
      } else if (argument.buffer == Buffer::local) {
        kernel_.setArg(index, cl::Local(static_cast<std::size_t>(bytes_of(argument, shape_))));
      } else {
        kernel_.setArg(index, buffers_[index]);
      }
    } catch (const cl::Error& error) {
      throw InputError("the kernel refused argument {} as it is described (OpenCL error {})", index + 1,
                       error.err());
    }
  }

  template <typename Enqueue>
  Nanoseconds transfer(bool (Argument::*is_moved)() const, Enqueue enqueue) {
    if (std::ranges::none_of(arguments_, is_moved)) {
      return {};
    }
    const Instant start = BootClock::now();
    for (std::size_t index = 0; index < arguments_.size(); ++index) {
      if ((arguments_[index].*is_moved)()) {
        enqueue(buffers_[index], values_[index]);
      }
    }
    device_.queue.finish();
    return BootClock::now() - start;
  }

  Nanoseconds send(bool (Argument::*is_moved)() const = &Argument::is_sent) {
    return transfer(is_moved, [this](const cl::Buffer& buffer, const Values& values) {
      device_.queue.enqueueWriteBuffer(buffer, CL_FALSE, 0, values.initial.size(), values.initial.data());
    });
  }

  Nanoseconds fetch() {
    return transfer(&Argument::is_fetched, [this](const cl::Buffer& buffer, const Values& values) {
      device_.queue.enqueueReadBuffer(buffer, CL_FALSE, 0, values.result.size(), values.result.data());
    });
  }

  /// A driver may accept larger work-groups than it claims to, so only a launch can test the local size.
  void launch() {
    try {
      device_.queue.enqueueNDRangeKernel(kernel_, cl::NullRange, global_, local_);
    } catch (const cl::Error& error) {
      if (error.err() != CL_INVALID_WORK_GROUP_SIZE && error.err() != CL_INVALID_WORK_ITEM_SIZE &&
          error.err() != CL_OUT_OF_RESOURCES) {
        throw;
      }
      const auto required = kernel_.getWorkGroupInfo<CL_KERNEL_COMPILE_WORK_GROUP_SIZE>(device_.part.device);
      throw InputError(
          "{} refused the local size {} (OpenCL error {}); {}", device_.part.device.getInfo<CL_DEVICE_NAME>(),
          range_.local.empty() ? "auto" : sizes_text(range_.local, " x "), error.err(),
          required[0] != 0
              ? fmt::format("the kernel requires {} x {} x {}", required[0], required[1], required[2])
              : fmt::format("it states a limit of {} items in a group of this kernel",
                            kernel_.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(device_.part.device)));
    }
    device_.queue.finish();
  }

  std::vector<Argument> arguments_;
  Shape shape_;
  Range range_;
  cl::NDRange global_;
  cl::NDRange local_;
  Traffic traffic_;
  std::vector<Values> values_;
  OpenDevice device_;
  cl::Kernel kernel_;
  std::vector<cl::Buffer> buffers_;
};

}  // namespace

OpenDevice::OpenDevice(const Request& request, const Topology& topology)
    : part(part_of(device_at(request.device), request, topology)),
      context(part.device),
      queue(context, part.device) {}

std::unique_ptr<Runner> make_device_runner(const Description& kernel, const Shape& shape, const Range& range,
                                           const OpenDevice& device, const cl::Kernel& built,
                                           Traffic traffic) {
  return explaining_errors(
      [&] { return std::make_unique<DeviceRunner>(kernel, shape, range, device, built, traffic); });
}

std::unique_ptr<Runner> make_device_runner(const Description& kernel, const Shape& shape,
                                           const Request& request, const Topology& topology) {
  if (shape.local != automatic_local && shape.global % shape.local != 0) {
    throw InputError("the local size {} does not divide the global size {}, as OpenCL requires", shape.local,
                     shape.global);
  }
  return explaining_errors([&] {
    const OpenDevice device(request, topology);
    return make_device_runner(kernel, shape, shape.range(), device,
                              build_kernel(device.context, device.part.device, kernel, shape),
                              request.is_resident ? Traffic::none : Traffic::all);
  });
}

}  // namespace wattbench::sweep
