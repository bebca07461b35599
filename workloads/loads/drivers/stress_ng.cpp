// The loads that run in stress-ng. Its own default CPU method, "all", cycles through methods of unlike power,
// so the catalogue makes a single method the default.
#include <algorithm>
#include <array>
#include <cmath>
#include <thread>

#include "base/os/process_stat.hpp"
#include "base/text/error.hpp"
#include "base/text/text.hpp"
#include "workloads/loads/catalogue.hpp"
#include "workloads/loads/load_cores.hpp"
#include "workloads/loads/tool_load.hpp"

namespace wattbench {
namespace {

/// Workers keep this much slack, to catch up after another load has had their core.
constexpr double busiest_worker = 0.8;
/// A fixed cycle can lock on to a fast sensor, so the seed picks one of these lengths. A load has one seed in
/// each block, so it is paced alike alone and in a combination.
constexpr std::array slices_ms{7, 11, 13, 17, 19};

std::filesystem::path stress_ng() { return find_program("stress-ng", "stress-ng"); }

class StressNgLoad final : public ToolLoad {
 public:
  StressNgLoad(std::vector<std::string> arguments, const Drive& drive)
      : arguments_(std::move(arguments)), workers_(drive.size.workers) {
    // stress-ng needs a writable folder, although these stressors write nothing there.
    arguments_.insert(arguments_.end(),
                      {"--metrics", "--yaml", path_of(yaml_), "--timeout", time_limit_s(drive.duration),
                       "--temp-path", std::filesystem::temp_directory_path()});
  }

 private:
  void launch_tool() override {
    utc_offset_ = utc_offset_now();
    launch(stress_ng(), arguments_, {.shared_file = &yaml_});
  }

  void await_start() override {
    // stress-ng takes 20 ms to fork its workers, or several times that on a busy machine.
    const auto has_forked_all = [this](int pid) {
      return std::ranges::count_if(all_processes(),
                                   [pid](const auto& one) { return one.second.parent == pid; }) >= workers_;
    };
    if (!await_work(has_forked_all)) {
      tool->fail("ended at once");
    }
    // Each worker then needs time to set itself up.
    std::this_thread::sleep_for(20ms);
  }

  std::optional<LoadReport> read_report() override {
    if (std::chrono::abs(utc_offset_now() - utc_offset_) > clock_step_threshold) {
      throw Failure("the wall clock stepped, and stress-ng times itself by it");
    }
    const std::string yaml = read_text(path_of(yaml_)).value_or("");
    const auto number = [&](std::string_view key) { return to_number(field_of(yaml, key).value_or("")); };
    const auto operations = number("bogo-ops");
    const auto elapsed_s = number("wall-clock-time");
    const auto busy_percent = number("cpu-usage-per-instance");
    if (!tool->has_succeeded() || !operations || !elapsed_s || !busy_percent) {
      return std::nullopt;
    }
    return LoadReport{.rate = *busy_percent * workers_ / load_cores().capacity,
                      .work_unit = "ops",
                      .work = *operations,
                      .elapsed = Seconds(*elapsed_s),
                      .cpu_time = Seconds(*elapsed_s * workers_ * *busy_percent / 100)};
  }

  std::vector<std::string> arguments_;
  int workers_;
  Nanoseconds utc_offset_{};
  FileDescriptor yaml_ = make_memory_file();
};

DriverFacts facts_of(const LoadSpec& load, const std::string& work) {
  refuse_device(load);
  return {.unit = RateUnit::percent_busy,
          .device = load.component,
          .program = stress_ng(),
          .work = work,
          .caveat = load_cores().caveat};
}

LoadSize busy_size(int workers, double worker_percent) {
  const double percent = std::min(100.0, worker_percent * workers / load_cores().capacity);
  return {.rate = percent, .maximum = 100, .workers = workers, .cpu_share = percent / 100};
}

class CpuDriver final : public LoadDriver {
 public:
  explicit CpuDriver(const LoadSpec& load) : LoadDriver(facts_of(load, load.kind)) {}

  LoadSize size(const Level& level, const std::stop_token& /*stop*/) override {
    const LoadCores cores = load_cores();
    const double busy_cores = level.share.value_or(1) * cores.capacity;
    const int workers =
        std::min(cores.most_workers(), static_cast<int>(std::ceil(busy_cores / busiest_worker)));
    return busy_size(workers, std::max(1.0, std::round(100 * busy_cores / workers)));
  }

  std::unique_ptr<Load> prepare(const Drive& drive) override {
    const long worker_percent = std::lround(*drive.size.rate * load_cores().capacity / drive.size.workers);
    return std::make_unique<StressNgLoad>(
        std::vector<std::string>{"--cpu", std::to_string(drive.size.workers), "--cpu-method", facts().work,
                                 "--cpu-load", std::to_string(worker_percent), "--cpu-load-slice",
                                 std::to_string(slices_ms.at(drive.seed % slices_ms.size()))},
        drive);
  }
};

/// These stressors cannot be paced, so the level sets the number of workers.
class MemoryDriver final : public LoadDriver {
 public:
  explicit MemoryDriver(const LoadSpec& load) : LoadDriver(facts_of(load, load.kind)) {}

  LoadSize size(const Level& level, const std::stop_token& /*stop*/) override {
    const double capacity = load_cores().capacity;
    const double workers = std::min(std::round(level.share.value_or(1) * capacity), std::floor(capacity));
    return busy_size(std::max(1, static_cast<int>(workers)), 100);
  }

  std::unique_ptr<Load> prepare(const Drive& drive) override {
    return std::make_unique<StressNgLoad>(
        std::vector{"--" + facts().work, std::to_string(drive.size.workers)}, drive);
  }
};

std::vector<std::string> stress_ng_cpu_methods() {
  // stress-ng lists its methods only in the error message for an unknown one.
  const std::string complaint = output_of(stress_ng(), {"--cpu-method", "which"});
  return split(trim(std::string_view(complaint).substr(complaint.rfind(':') + 1)), ' ');
}

}  // namespace

std::unique_ptr<LoadDriver> make_stress_ng_cpu(const LoadSpec& load, const Site& /*site*/) {
  if (const auto listed = kinds_of(load.component); std::ranges::count(listed, load.kind) == 0) {
    if (const auto methods = stress_ng_cpu_methods(); std::ranges::count(methods, load.kind) == 0) {
      throw InputError("unknown load; the kinds of cpu are {}, and the methods of stress-ng: {}",
                       join(listed), join(methods));
    }
  }
  return std::make_unique<CpuDriver>(load);
}

std::unique_ptr<LoadDriver> make_stress_ng_memory(const LoadSpec& load, const Site& /*site*/) {
  return std::make_unique<MemoryDriver>(load);
}

}  // namespace wattbench
