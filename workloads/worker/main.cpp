// wattbench-load holds the kernels, so that a driver's crash cannot stop a recording.
#include <sys/mman.h>

#include "base/config/program.hpp"
#include "base/text/error.hpp"
#include "base/text/json.hpp"
#include "domain/campaign/enum_names.hpp"
#include "machine/counters/live_counts.hpp"
#include "opencl/map/corpus/timing.hpp"
#include "opencl/npb/harness/as_load.hpp"
#include "opencl/npb/harness/command.hpp"
#include "opencl/npb/harness/thread_binding.hpp"
#include "opencl/runtime/devices.hpp"
#include "opencl/runtime/gpu_kernels.hpp"
#include "opencl/sweep/runners/point.hpp"
#include "workloads/worker/fma_kernel.hpp"
#include "workloads/worker/memory_kernel.hpp"
#include "workloads/worker/paced_run.hpp"

namespace wattbench {
namespace {

constexpr std::string_view npb_prefix = "npb-";

struct RunOptions {
  std::string kernel;
  PacedJob job;
  std::size_t device = 0;
  std::optional<std::size_t> held_device;
  std::optional<double> full_rate;
  npb::Request benchmark{.size = npb::Class::w, .back_end = npb::BackEnd::serial};
};

/// The descriptor and the mapping last as long as the process.
LiveCounts& publish_live_counts() {
  const int file = memfd_create(std::string(LiveCounts::memory_file_name).c_str(), MFD_CLOEXEC);
  void* memory = file < 0 || ftruncate(file, sizeof(LiveCounts)) != 0
                     ? MAP_FAILED
                     : mmap(nullptr, sizeof(LiveCounts), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (memory == MAP_FAILED) {
    throw Failure("cannot publish live counts: {}", errno_text());
  }
  return *new (memory) LiveCounts{};
}

std::vector<std::string> kernel_names() {
  std::vector<std::string> names{"fma", "memory", "gpu-compute", "gpu-memory"};
  for (const char* benchmark : npb::benchmark_names) {
    names.push_back(std::string(npb_prefix) + benchmark);
  }
  return names;
}

void run(RunOptions& options) {
  npb::undo_openmp_binding();
  LiveCounts& live = publish_live_counts();
  PacedJob& job = options.job;
  job.count_work = [](double /*work*/) {};
  if (options.kernel == "fma") {
    job.make_kernel = make_fma_kernel;
  } else if (options.kernel == "memory") {
    job.make_kernel = [bytes = working_set_bytes() / static_cast<std::size_t>(job.threads)] {
      return make_memory_kernel(bytes);
    };
    job.count_work = [&live](double bytes) { live.memory_bytes += static_cast<std::uint64_t>(bytes); };
  } else if (options.kernel.starts_with(npb_prefix)) {
    options.benchmark.benchmark = options.kernel.substr(npb_prefix.size());
    options.benchmark.device = options.device;
    job.make_kernel = [&options] { return npb::make_load(options.benchmark); };
  } else {
    job.make_kernel = [&options] {
      return (options.kernel == "gpu-memory" ? make_gpu_memory_kernel
                                             : make_gpu_compute_kernel)(options.device);
    };
  }
  const bool is_on_gpu =
      options.kernel.starts_with("gpu") || options.benchmark.back_end == npb::BackEnd::opencl;
  if (is_on_gpu && options.full_rate) {
    job.count_work = [&](double work) {
      live.gpu_busy_ns += static_cast<std::uint64_t>(1e9 * work / *options.full_rate);
    };
  }
  const auto held = options.held_device ? make_gpu_compute_kernel(*options.held_device) : nullptr;
  serve(job);
}

void list_devices(bool as_json) {
  Json devices = Json::array();
  for (const DeviceDescription& device : describe_devices()) {
    if (!as_json) {
      fmt::print("{}  {}  {} ({})\n", devices.size(), device.type, device.name, device.platform);
    }
    devices.push_back({{"index", devices.size()},
                       {"name", device.name},
                       {"type", device.type},
                       {"platform", device.platform},
                       {"driver", device.driver},
                       {"compute_units", device.compute_units},
                       {"memory_bytes", device.memory_bytes},
                       {"can_be_divided", device.can_be_divided},
                       {"pci_address", device.pci_address}});
  }
  if (as_json) {
    fmt::print("{}\n", to_text({{"devices", devices}}));
  }
}

template <typename Enum>
CLI::Option* add_choice(CLI::App& app, const std::string& flag, Enum& choice, const std::string& help) {
  const auto names = names_of(choice);
  return app
      .add_option_function<std::string>(
          flag, [&choice](const std::string& name) { choice = named<Enum>(name); }, help)
      ->transform(CLI::IsMember(std::vector<std::string>(names.begin(), names.end()), CLI::ignore_case));
}

CLI::App& add_npb_options(CLI::App& app, npb::Request& request) {
  app.add_option("benchmark", request.benchmark)
      ->required()
      ->transform(
          CLI::IsMember(std::vector<std::string>(npb::benchmark_names.begin(), npb::benchmark_names.end()),
                        CLI::ignore_case));
  add_choice(app, "--class", request.size, "Problem size");
  add_choice(app, "--on", request.back_end, "Back end");
  add_choice(app, "--variant", request.variant, "The shape of the OpenCL kernels; auto follows the device");
  app.add_option("--device", request.device, "OpenCL device");
  app.add_option("--threads", request.threads, "OpenMP threads; otherwise one for each usable core")
      ->check(CLI::Range(1, 4096));
  app.add_option("--tune", request.tunings, "NAME=NUMBER: replace one of the kernels' tuned constants");
  app.add_flag("--profile", request.is_profiling, "Time each OpenCL kernel, which slows short ones");
  return app;
}

CLI::App& add_sweep_options(CLI::App& app, sweep::Request& point) {
  app.add_option("kernel", point.kernel, "A built-in kernel, or a file")->required();
  app.add_option("--global", point.global, "Items along each dimension")
      ->required()
      ->check(CLI::PositiveNumber);
  app.add_option("--local", point.local, "The same for a work-group; otherwise the driver chooses");
  add_choice(app, "--on", point.back_end, "Back end");
  app.add_option("--device", point.device, "OpenCL device");
  app.add_option_function<std::string>(
      "--cores", [&point](const std::string& text) { point.cores = sweep::parse_cores(text); },
      "A number, all, or numa, l3 or l2 with an optional :COUNT");
  add_choice(app, "--fission", point.fission, "How a device is cut down to those cores");
  add_choice(app, "--precision", point.precision, "Of a built-in kernel");
  app.add_flag("--resident", point.is_resident, "Leave the data on the device");
  return app;
}

CLI::App& add_corpus_options(CLI::App& app, corpus::Order& order) {
  app.add_option("files", order.own_kernels, "Descriptions of kernels that join the corpus");
  app.add_option_function<std::string>(
      "--processor", [&order](const std::string& text) { order.processor = parse_processor(text); },
      "INDEX[:CORES]");
  app.add_option("--launch", order.launch, "Its name; otherwise one is read from each line of input");
  app.add_option_function<double>(
      "--limit", [&order](double seconds) { order.limit = from_seconds(seconds); },
      "The seconds after which a launch is given up");
  return app;
}

int dispatch(CLI::App& app, const std::function<void()>& parse) {
  app.require_subcommand(1);

  bool as_json = false;
  CLI::App* devices = app.add_subcommand("devices", "List the OpenCL devices, GPUs first");
  devices->add_flag("--json", as_json, "Print JSON");
  devices->callback([&] { list_devices(as_json); });

  RunOptions options;
  CLI::App* runner = app.add_subcommand("run", "Run a kernel from one line of input to the next");
  runner->add_option("kernel", options.kernel)->required()->check(CLI::IsMember(kernel_names()));
  runner->add_option("--rate", options.job.rate, "FLOP, bytes or operations a second; otherwise flat out")
      ->check(CLI::PositiveNumber);
  runner->add_option("--full-rate", options.full_rate, "The rate flat out, to count a GPU's busy time")
      ->check(CLI::PositiveNumber);
  runner->add_option("--threads", options.job.threads, "Threads that share the rate")
      ->check(CLI::Range(1, 4096));
  runner->add_option("--seed", options.job.seed, "Seed of the pacing");
  runner->add_option("--device", options.device, "OpenCL device");
  runner->add_option("--hold-device", options.held_device, "Keep this OpenCL device open and unused");
  add_choice(*runner, "--class", options.benchmark.size, "A benchmark's problem size");
  add_choice(*runner, "--on", options.benchmark.back_end, "A benchmark's back end; each thread runs a copy");
  runner->callback([&] { run(options); });

  int status = 0;
  npb::Request request;
  add_npb_options(*app.add_subcommand("npb", "Run one of the NAS Parallel Benchmarks, and print JSON"),
                  request)
      .callback([&] { status = npb::run_and_print(request) ? 0 : 1; });

  sweep::Request point;
  add_sweep_options(*app.add_subcommand("sweep", "Run one point of a sweep, and print its metrics"), point)
      .callback([&] { sweep::run_point(point); });

  corpus::Order order;
  add_corpus_options(*app.add_subcommand("corpus", "Time launches of the corpus that trains `map`"), order)
      .callback([&] { corpus::time_launches(order); });

  parse();
  return status;
}

}  // namespace
}  // namespace wattbench

int main(int argc, char** argv) {
  return wattbench::run_program("wattbench-load",
                                "The kernels behind wattbench's loads. wattbench starts this program itself.",
                                argc, argv, wattbench::dispatch);
}
