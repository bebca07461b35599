#include "workloads/loads/drivers/own_kernels.hpp"

#include <algorithm>
#include <cmath>
#include <csignal>

#include "base/config/build_options.hpp"
#include "base/text/error.hpp"
#include "base/text/json.hpp"
#include "base/text/text.hpp"
#include "workloads/loads/load_cores.hpp"
#include "workloads/loads/tool_load.hpp"

namespace wattbench {
namespace {

/// Threads keep this much slack, to catch up after another load has had their core or the memory bus.
constexpr double busiest_thread = 0.6;

/// Our side of the exchange described in docs/architecture.md: ready, start, stop, report.
class KernelLoad final : public Load {
 public:
  KernelLoad(const DriverFacts& facts, const std::vector<std::string>& arguments)
      : child_(facts.program, arguments), work_unit_(split(symbol_of(facts.unit), '/').front()) {}

  void start() override {
    expect("ready\n", "did not get ready");
    child_.send("start\n");
    expect("started\n", "did not start");
  }

  void pause(bool is_paused) override { child_.signal(is_paused ? SIGSTOP : SIGCONT); }
  void request_stop() override { child_.send("stop\n"); }

  LoadReport finish() override {
    child_.await_exit(load_timeout);
    if (!child_.has_succeeded()) {
      child_.fail("died during the phase");
    }
    const auto number = [this](std::string_view key) {
      return parse_number(field_of(child_.output(), key).value_or(""));
    };
    return {.rate = number("work") / number("elapsed_s"),
            .work_unit = work_unit_,
            .work = number("work"),
            .elapsed = Seconds(number("elapsed_s")),
            .cpu_time = Seconds(number("cpu_time_s"))};
  }

 private:
  void expect(std::string_view line, std::string_view otherwise) {
    if (!child_.await_output(line, load_timeout)) {
      child_.fail(otherwise);
    }
  }

  ChildProcess child_;
  std::string work_unit_;
};

class KernelDriver : public LoadDriver {
 public:
  KernelDriver(RateUnit unit, std::string device, std::vector<std::string> kernel, std::string caveat = "")
      : LoadDriver({.unit = unit,
                    .device = std::move(device),
                    .program = load_program(),
                    .work = join(kernel, " "),
                    .caveat = std::move(caveat)}),
        kernel_(std::move(kernel)) {}

  std::unique_ptr<Load> prepare(const Drive& drive) override {
    std::vector<std::string> arguments{"run", fmt::format("--seed={}", drive.seed),
                                       fmt::format("--threads={}", drive.size.workers)};
    arguments.insert(arguments.end(), kernel_.begin(), kernel_.end());
    if (drive.size.rate) {
      arguments.push_back(fmt::format("--rate={}", *drive.size.rate));
    }
    if (drive.size.maximum) {
      arguments.push_back(fmt::format("--full-rate={}", *drive.size.maximum));
    }
    const LoadAffinity affinity;
    return std::make_unique<KernelLoad>(facts(), arguments);
  }

 private:
  std::vector<std::string> kernel_;
};

/// Uses the fewest threads that hold the rate, since waking a core has a cost of its own.
class ThreadedDriver final : public KernelDriver {
 public:
  ThreadedDriver(RateUnit unit, std::string device, std::vector<std::string> kernel)
      : KernelDriver(unit, std::move(device), std::move(kernel), load_cores().caveat) {}

  LoadSize size(const Level& level, const std::stop_token& stop) override {
    LoadSize size{.workers = load_cores().most_workers()};
    find_rate(size, level, stop);
    if (size.rate && size.workers > 1) {
      if (!one_thread_rate_) {
        one_thread_rate_ = trial({.workers = 1}, stop).rate;
      }
      const double threads = std::ceil(*size.rate / (busiest_thread * *one_thread_rate_));
      size.workers = static_cast<int>(std::min<double>(size.workers, threads));
    }
    try_out(size, stop);
    return size;
  }

 private:
  std::optional<double> one_thread_rate_;
};

/// Sizes a load from one trial without pacing. A GPU's live count of busy time is kept against that maximum.
class OneTrialDriver final : public KernelDriver {
 public:
  using KernelDriver::KernelDriver;

  LoadSize size(const Level& level, const std::stop_token& stop) override {
    LoadSize size;
    try_out(size, stop);
    // Pacing adds nothing that could fail, so the flat-out trial serves for every level.
    find_rate(size, level, stop);
    return size;
  }
};

/// Listing the devices starts every driver, which can take a second. The loads of one plan share a listing.
std::vector<OpenClDevice> recently_listed_devices() {
  thread_local std::vector<OpenClDevice> devices;
  thread_local Instant expiry;
  if (BootClock::now() >= expiry) {
    devices = opencl_devices();
    expiry = BootClock::now() + 10s;
  }
  return devices;
}

RateUnit unit_of_gpu_kind(std::string_view kind) {
  if (kind == "memory" || kind == "update" || kind == "cache") {
    return RateUnit::bytes_per_second;
  }
  return kind == "integer" ? RateUnit::operations_per_second : RateUnit::flop_per_second;
}

/// The index and description of the device that a load names.
std::pair<std::string, OpenClDevice> device_of(const LoadSpec& load) {
  require_opencl("a GPU load");
  const std::vector<OpenClDevice> devices = recently_listed_devices();
  if (devices.empty()) {
    throw InputError("there is no OpenCL device; install the OpenCL driver of this machine's GPU");
  }
  std::vector<std::string> known;
  for (std::size_t index = 0; index < devices.size(); ++index) {
    if (std::to_string(index) == load.device) {
      return {std::to_string(index), devices[index]};
    }
    known.push_back(fmt::format("{} ({})", index, devices[index].name));
  }
  throw InputError("there is no OpenCL device {}; the devices are {}", quote(load.device), join(known));
}

std::string caveat_of(const OpenClDevice& device) {
  return device.is_cpu ? fmt::format("runs on the CPU ({}), not on a GPU", device.name) : "";
}

}  // namespace

std::filesystem::path load_program() { return find_program("wattbench-load", "wattbench"); }

std::unique_ptr<LoadDriver> make_cpu_fma(const LoadSpec& load, const Site& /*site*/) {
  refuse_device(load);
  return std::make_unique<ThreadedDriver>(RateUnit::flop_per_second, "cpu", std::vector<std::string>{"fma"});
}

std::unique_ptr<LoadDriver> make_memory(const LoadSpec& load, const Site& /*site*/) {
  refuse_device(load);
  return std::make_unique<ThreadedDriver>(RateUnit::bytes_per_second, "memory",
                                          std::vector<std::string>{"memory"});
}

std::unique_ptr<LoadDriver> make_gpu(const LoadSpec& load, const Site& /*site*/) {
  const auto [index, device] = device_of(load);
  if (load.kind == "double" && !device.has_double) {
    throw InputError("{} has no double precision", device.name);
  }
  if (load.kind == "tensor" && !device.has_tensor_cores) {
    throw InputError("{} is not an NVIDIA card of the Ampere generation or later", device.name);
  }
  return std::make_unique<OneTrialDriver>(unit_of_gpu_kind(load.kind), "gpu " + index,
                                          std::vector<std::string>{"gpu-" + load.kind, "--device=" + index},
                                          caveat_of(device));
}

// A step must take only milliseconds, to be paced and stopped. That is class W on a core, and B on a GPU.

std::unique_ptr<LoadDriver> make_cpu_npb(const LoadSpec& load, const Site& /*site*/) {
  require_opencl("a NAS load");
  refuse_device(load);
  return std::make_unique<ThreadedDriver>(RateUnit::operations_per_second, "cpu",
                                          std::vector<std::string>{load.kind, "--class=W", "--on=serial"});
}

std::unique_ptr<LoadDriver> make_gpu_npb(const LoadSpec& load, const Site& /*site*/) {
  const auto [index, device] = device_of(load);
  return std::make_unique<OneTrialDriver>(
      RateUnit::operations_per_second, "gpu " + index,
      std::vector<std::string>{load.kind, device.is_cpu ? "--class=W" : "--class=B", "--on=opencl",
                               "--device=" + index},
      caveat_of(device));
}

std::unique_ptr<LoadDriver> make_awake(const LoadSpec& load, const Site& /*site*/) {
  std::vector<std::string> kernel{"fma"};
  if (load.kind == "gpu") {
    kernel.push_back("--hold-device=" + device_of(load).first);
  }
  return std::make_unique<OneTrialDriver>(RateUnit::flop_per_second, "awake", kernel);
}

}  // namespace wattbench
