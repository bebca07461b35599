#include "machine/sensors/nvml.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "domain/meter/diagnosis.hpp"
#include "domain/meter/source_info.hpp"
#include "machine/sensors/nvml_abi.hpp"

namespace wattbench {
namespace {

constexpr int function_not_found = 13;
constexpr double milliwatts_per_watt = 1000;

/// The library is never unloaded, because the driver keeps threads of its own.
void* library() {
  static void* const handle = dlopen("libnvidia-ml.so.1", RTLD_NOW);
  return handle;
}

template <typename... Args>
int call(const char* name, Args... args) {
  void* function = library() != nullptr ? dlsym(library(), name) : nullptr;
  return function != nullptr ? reinterpret_cast<int (*)(Args...)>(function)(args...) : function_not_found;
}

/// Calls a function whose last argument receives a value. The result is empty if the call fails.
template <typename Value, typename... Args>
std::optional<Value> query(const char* name, Args... args) {
  Value value{};
  return call(name, args..., &value) == nvml::success ? std::optional(value) : std::nullopt;
}

std::string status_text(int status) {
  void* function = dlsym(library(), "nvmlErrorString");
  return function != nullptr ? reinterpret_cast<const char* (*)(int)>(function)(status)
                             : std::to_string(status);
}

/// `function_name` names the function that takes this kind of identifier to a handle.
template <typename Identifier>
void* handle_of(const char* function_name, Identifier card) {
  if (library() == nullptr) {
    throw InputError("nvml:{} needs NVIDIA's driver, and its libnvidia-ml.so.1 is not installed", card);
  }
  if (const int status = call("nvmlInit_v2"); status != nvml::success) {
    throw MeterError("NVML cannot start: " + status_text(status), "check that nvidia-smi works");
  }
  void* handle = nullptr;
  const int status = call(function_name, card, &handle);
  if (status == nvml::invalid_argument || status == nvml::not_found) {
    throw MeterError(fmt::format("there is no nvml:{}", card),
                     fmt::format("NVML counts from 0, and sees {} on this machine", NvmlDevice::count()));
  }
  if (status != nvml::success) {
    throw MeterError(fmt::format("NVML cannot open card {}: {}", card, status_text(status)),
                     "check that nvidia-smi shows it to this user");
  }
  return handle;
}

/// `function_name` names a function that lists the card's processes of one kind.
std::optional<bool> has_processes(const char* function_name, void* card) {
  unsigned room = 0;
  const int status = call(function_name, card, &room, static_cast<void*>(nullptr));
  return status == nvml::success || status == nvml::insufficient_size
             ? std::optional(status == nvml::insufficient_size || room > 0)
             : std::nullopt;
}

}  // namespace

unsigned NvmlDevice::count() {
  return call("nvmlInit_v2") == nvml::success ? query<unsigned>("nvmlDeviceGetCount_v2").value_or(0) : 0;
}

NvmlDevice::NvmlDevice(unsigned index) : handle_(handle_of("nvmlDeviceGetHandleByIndex_v2", index)) {}

NvmlDevice::NvmlDevice(const std::string& address)
    : handle_(handle_of("nvmlDeviceGetHandleByPciBusId_v2", address.c_str())) {}

std::string NvmlDevice::address() const {
  const auto pci = query<nvml::PciInfo>("nvmlDeviceGetPciInfo_v3", handle_);
  // An NVIDIA GPU is always function 0 of its card.
  return pci ? pci_address(pci->domain, pci->bus, pci->device, 0) : "";
}

std::string NvmlDevice::name() const {
  std::array<char, 96> text{};
  call("nvmlDeviceGetName", handle_, text.data(), static_cast<unsigned>(text.size()));
  return text.data();
}

double NvmlDevice::average_w() const {
  unsigned milliwatts = 0;
  if (const int status = call("nvmlDeviceGetPowerUsage", handle_, &milliwatts); status != nvml::success) {
    throw Failure("the GPU gives no power reading: {}", status_text(status));
  }
  return milliwatts / milliwatts_per_watt;
}

std::optional<double> NvmlDevice::instant_w() const {
  nvml::FieldValue value{.field = nvml::instant_power_field};
  if (call("nvmlDeviceGetFieldValues", handle_, 1, &value) != nvml::success ||
      value.status != nvml::success || value.type != nvml::unsigned_int_type) {
    return std::nullopt;
  }
  return value.unsigned_int / milliwatts_per_watt;
}

std::optional<double> NvmlDevice::clock_hz() const {
  const auto megahertz = query<unsigned>("nvmlDeviceGetClockInfo", handle_, nvml::multiprocessor_clock);
  return megahertz ? std::optional(*megahertz * 1e6) : std::nullopt;
}

std::optional<bool> NvmlDevice::is_throttled() const {
  const auto reasons = query<unsigned long long>("nvmlDeviceGetCurrentClocksThrottleReasons", handle_);
  return reasons ? std::optional((*reasons & nvml::throttling_reasons) != 0) : std::nullopt;
}

std::optional<double> NvmlDevice::temperature_c() const {
  return query<unsigned>("nvmlDeviceGetTemperature", handle_, nvml::core_temperature_sensor);
}

std::optional<nvml::Utilisation> NvmlDevice::utilisation() const {
  return query<nvml::Utilisation>("nvmlDeviceGetUtilizationRates", handle_);
}

std::optional<bool> NvmlDevice::is_held_awake() const {
  // The clock and the power stay up for a second or two after the last context closes.
  const auto most_mhz = query<unsigned>("nvmlDeviceGetMaxClockInfo", handle_, nvml::multiprocessor_clock);
  if (most_mhz > 0U && clock_hz() > *most_mhz * 1e6 / 2) {
    return true;
  }
  const auto is_listed = has_processes("nvmlDeviceGetComputeRunningProcesses_v3", handle_);
  const auto memory = query<nvml::Memory>("nvmlDeviceGetMemoryInfo_v2", handle_);
  if (is_listed == true || !memory) {
    return is_listed;
  }
  // A container is not told of the processes outside it, but their contexts take memory. So does a desktop.
  constexpr unsigned long long least_context_bytes = 32ULL << 20U;
  return memory->used_bytes >= least_context_bytes &&
         has_processes("nvmlDeviceGetGraphicsRunningProcesses_v3", handle_) != true;
}

bool NvmlDevice::has_gpm() const {
  const auto support = query<nvml::GpmSupport>("nvmlGpmQueryDeviceSupport", handle_);
  return support && support->is_supported != 0;
}

std::vector<int> NvmlDevice::compute_processes() const {
  // A card's memory holds far fewer contexts than this.
  unsigned count = 1024;
  std::vector<nvml::ProcessInfo> processes(count);
  const int status = call("nvmlDeviceGetComputeRunningProcesses_v3", handle_, &count, processes.data());
  processes.resize(status == nvml::success ? std::min<std::size_t>(count, processes.size()) : 0);
  std::vector<int> ids(processes.size());
  std::ranges::transform(processes, ids.begin(),
                         [](const nvml::ProcessInfo& process) { return static_cast<int>(process.pid); });
  return ids;
}

std::vector<nvml::ProcessUtilisation> NvmlDevice::process_utilisation(unsigned long long after_us) const {
  // The driver keeps at most 100 samples of each engine, and a sample names one process. Asking for the size
  // first would double the cost of this slow call.
  unsigned count = 1024;
  std::vector<nvml::ProcessUtilisation> processes(count);
  const int status = call("nvmlDeviceGetProcessUtilization", handle_, processes.data(), &count, after_us);
  processes.resize(status == nvml::success ? std::min<std::size_t>(count, processes.size()) : 0);
  return processes;
}

NvmlGpm::NvmlGpm(const NvmlDevice& device) : device_(device.handle_) {}

NvmlGpm::SampleBuffer NvmlGpm::allocate_sample() {
  return {query<void*>("nvmlGpmSampleAlloc").value_or(nullptr),
          [](void* sample) { call("nvmlGpmSampleFree", sample); }};
}

std::map<nvml::GpmMetricId, double> NvmlGpm::means(std::span<const nvml::GpmMetricId> ids) {
  std::swap(earlier_, later_);
  const bool had_sample =
      std::exchange(has_sample_, later_ && call("nvmlGpmSampleGet", device_, later_.get()) == nvml::success);
  if (!had_sample || !has_sample_ || ids.empty()) {
    return {};
  }
  nvml::GpmMetricsRequest request{.earlier_sample = earlier_.get(), .later_sample = later_.get()};
  for (const nvml::GpmMetricId id : ids) {
    request.metrics.at(request.count++).id = id;
  }
  std::map<nvml::GpmMetricId, double> found;
  if (call("nvmlGpmMetricsGet", &request) == nvml::success) {
    for (const nvml::GpmMetric& metric : std::span(request.metrics).first(ids.size())) {
      if (metric.status == nvml::success && std::isfinite(metric.value)) {
        found[metric.id] = metric.value;
      }
    }
  }
  return found;
}

}  // namespace wattbench
