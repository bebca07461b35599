// Stands in for libnvidia-ml.so.1, with simulated cards whose values step by a watt at each 100 ms refresh.
//   FAKE_NVML_CARDS=A,B   the cards' PCI addresses, each optionally followed by " denied" or " throttled"
//   FAKE_NVML_STATE=FILE  lines of "KEY NUMBER" that give every card's present activity. A query whose key is
//                         absent is not supported. The keys are busy_pct, memory_busy_pct, clock_mhz,
//                         most_clock_mhz, used_mib, compute_processes, graphics_processes, gpmN for the GPM
//                         metric whose id is N, and processN for the utilisation of the process whose id is
//                         N, which holds the card open.
//   FAKE_NVML_LOG=FILE    gets a line when NVML starts, and one for each query of the activity
#include <chrono>
#include <cstdlib>
#include <fstream>
#include <map>
#include <optional>
#include <sstream>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "machine/sensors/nvml_abi.hpp"

namespace {

namespace nvml = wattbench::nvml;

constexpr int not_supported = 3;
constexpr int no_permission = 4;

unsigned refreshes() {
  static const auto start = std::chrono::steady_clock::now();
  return static_cast<unsigned>((std::chrono::steady_clock::now() - start) / std::chrono::milliseconds(100));
}

std::vector<std::string>& cards() {
  static std::vector<std::string> all = [] {
    const char* given = secure_getenv("FAKE_NVML_CARDS");
    std::istringstream list(given != nullptr ? given : "0000:01:00.0");
    std::vector<std::string> found;
    for (std::string card; std::getline(list, card, ',');) {
      found.push_back(card);
    }
    return found;
  }();
  return all;
}

int open_card(std::string& card, void** handle) {
  *handle = &card;
  return card.ends_with(" denied") ? no_permission : nvml::success;
}

const std::string& card_of(void* handle) { return *static_cast<std::string*>(handle); }

void log_call(const std::string& name) {
  if (const char* file = secure_getenv("FAKE_NVML_LOG")) {
    std::ofstream(file, std::ios::app) << name << '\n';
  }
}

std::map<std::string, double> whole_state() {
  std::map<std::string, double> state;
  const char* file = secure_getenv("FAKE_NVML_STATE");
  std::ifstream lines(file != nullptr ? file : "");
  std::string name;
  for (double value = 0; lines >> name >> value;) {
    state.emplace(name, value);
  }
  return state;
}

std::optional<double> state_of(const std::string& key) {
  log_call(key);
  const std::map<std::string, double> state = whole_state();
  return state.contains(key) ? std::optional(state.at(key)) : std::nullopt;
}

int give_state(const std::string& key, unsigned* value) {
  const auto state = state_of(key);
  *value = static_cast<unsigned>(state.value_or(0));
  return state ? nvml::success : not_supported;
}

/// The caller has given no room for the list.
int count_processes(const std::string& key, unsigned* count) {
  const int status = give_state(key, count);
  return *count > 0 ? nvml::insufficient_size : status;
}

using GpmSample = std::chrono::steady_clock::time_point;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): NVIDIA's names
extern "C" {

int nvmlInit_v2() {
  log_call("start");
  return 0;
}

int nvmlDeviceGetCount_v2(unsigned* count) {
  *count = static_cast<unsigned>(cards().size());
  return 0;
}

int nvmlDeviceGetHandleByIndex_v2(unsigned index, void** handle) {
  return index < cards().size() ? open_card(cards()[index], handle) : nvml::invalid_argument;
}

int nvmlDeviceGetHandleByPciBusId_v2(const char* address, void** handle) {
  for (std::string& card : cards()) {
    if (card.starts_with(address)) {
      return open_card(card, handle);
    }
  }
  return nvml::not_found;
}

int nvmlDeviceGetPciInfo_v3(void* handle, nvml::PciInfo* pci) {
  char colon = 0;
  std::istringstream(card_of(handle)) >> std::hex >> pci->domain >> colon >> pci->bus >> colon >> pci->device;
  return 0;
}

int nvmlDeviceGetName(void* /*handle*/, char* name, unsigned size) {
  name[std::string_view("Simulated card").copy(name, size - 1)] = '\0';
  return 0;
}

int nvmlDeviceGetPowerUsage(void* /*handle*/, unsigned* milliwatts) {
  *milliwatts = 100'250 + 1000 * refreshes();
  return 0;
}

int nvmlDeviceGetFieldValues(void* /*handle*/, int /*count*/, nvml::FieldValue* value) {
  value->type = nvml::unsigned_int_type;
  value->unsigned_int = 77'500;
  return 0;
}

int nvmlDeviceGetCurrentClocksThrottleReasons(void* handle, unsigned long long* reasons) {
  *reasons = card_of(handle).ends_with(" throttled") ? nvml::throttling_reasons : 0;
  return 0;
}

int nvmlDeviceGetUtilizationRates(void* /*handle*/, nvml::Utilisation* rates) {
  give_state("memory_busy_pct", &rates->memory_percent);
  return give_state("busy_pct", &rates->gpu_percent);
}

int nvmlDeviceGetClockInfo(void* /*handle*/, int /*clock*/, unsigned* megahertz) {
  return give_state("clock_mhz", megahertz);
}

int nvmlDeviceGetMaxClockInfo(void* /*handle*/, int /*clock*/, unsigned* megahertz) {
  return give_state("most_clock_mhz", megahertz);
}

int nvmlDeviceGetMemoryInfo_v2(void* /*handle*/, nvml::Memory* memory) {
  unsigned used_mib = 0;
  const int status = give_state("used_mib", &used_mib);
  memory->used_bytes = static_cast<unsigned long long>(used_mib) << 20U;
  return memory->version == 0x02000028 ? status : nvml::invalid_argument;
}

int nvmlDeviceGetComputeRunningProcesses_v3(void* /*handle*/, unsigned* count, nvml::ProcessInfo* processes) {
  if (processes == nullptr) {
    return count_processes("compute_processes", count);
  }
  constexpr std::string_view prefix = "process";
  const unsigned room = std::exchange(*count, 0);
  for (const auto& [key, value] : whole_state()) {
    if (key.starts_with(prefix) && *count < room) {
      processes[(*count)++] = {.pid = static_cast<unsigned>(std::stoul(key.substr(prefix.size())))};
    }
  }
  return nvml::success;
}

int nvmlDeviceGetGraphicsRunningProcesses_v3(void* /*handle*/, unsigned* count, void* /*list*/) {
  return count_processes("graphics_processes", count);
}

int nvmlDeviceGetProcessUtilization(void* /*handle*/, nvml::ProcessUtilisation* processes, unsigned* count,
                                    unsigned long long after_us) {
  constexpr std::string_view prefix = "process";
  const unsigned room = std::exchange(*count, 0);
  for (const auto& [key, value] : whole_state()) {
    if (key.starts_with(prefix) && *count < room) {
      processes[(*count)++] = {.pid = static_cast<unsigned>(std::stoul(key.substr(prefix.size()))),
                               .timestamp_us = after_us + 1,
                               .multiprocessor_percent = static_cast<unsigned>(value)};
    }
  }
  return *count > 0 ? nvml::success : nvml::not_found;
}

int nvmlGpmQueryDeviceSupport(void* /*handle*/, nvml::GpmSupport* support) {
  support->is_supported = state_of("gpm2") ? 1 : 0;
  return support->version == 1 ? nvml::success : nvml::invalid_argument;
}

int nvmlGpmSampleAlloc(void** sample) {
  *sample = new GpmSample;
  return 0;
}

int nvmlGpmSampleFree(void* sample) {
  delete static_cast<GpmSample*>(sample);
  return 0;
}

int nvmlGpmSampleGet(void* /*handle*/, void* sample) {
  *static_cast<GpmSample*>(sample) = std::chrono::steady_clock::now();
  return 0;
}

int nvmlGpmMetricsGet(nvml::GpmMetricsRequest* request) {
  if (request->version != 1 ||
      *static_cast<GpmSample*>(request->later_sample) <= *static_cast<GpmSample*>(request->earlier_sample)) {
    return nvml::invalid_argument;
  }
  for (unsigned index = 0; index < request->count; ++index) {
    nvml::GpmMetric& metric = request->metrics.at(index);
    const auto value = state_of("gpm" + std::to_string(static_cast<unsigned>(metric.id)));
    metric.status = value ? nvml::success : not_supported;
    metric.value = value.value_or(-1);
  }
  return 0;
}
}
// NOLINTEND(readability-identifier-naming)
