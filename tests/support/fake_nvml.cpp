// Stands in for libnvidia-ml.so.1: one simulated card whose values step by a watt at each 100 ms refresh.
#include <chrono>
#include <string_view>

#include "firmware-bridge/host/nvml_abi.hpp"

namespace {

unsigned refreshes() {
  static const auto start = std::chrono::steady_clock::now();
  return static_cast<unsigned>((std::chrono::steady_clock::now() - start) / std::chrono::milliseconds(100));
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): NVIDIA's names
extern "C" {

int nvmlInit_v2() { return 0; }

int nvmlDeviceGetCount_v2(unsigned* count) {
  *count = 1;
  return 0;
}

int nvmlDeviceGetHandleByIndex_v2(unsigned index, void** /*handle*/) { return index == 0 ? 0 : 2; }

int nvmlDeviceGetName(void* /*handle*/, char* name, unsigned size) {
  name[std::string_view("Simulated card").copy(name, size - 1)] = '\0';
  return 0;
}

int nvmlDeviceGetPowerUsage(void* /*handle*/, unsigned* milliwatts) {
  *milliwatts = 100'250 + 1000 * refreshes();
  return 0;
}

int nvmlDeviceGetFieldValues(void* /*handle*/, int /*count*/, wattbench::nvml::FieldValue* value) {
  value->type = wattbench::nvml::unsigned_int_type;
  value->unsigned_int = 77'500;
  return 0;
}
}
// NOLINTEND(readability-identifier-naming)
