// Stands in for libnvidia-ml.so.1, with simulated cards whose values step by a watt at each 100 ms refresh.
//   FAKE_NVML_CARDS=A,B   the cards' PCI addresses, each optionally followed by " denied" or " throttled"
#include <chrono>
#include <cstdlib>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

#include "machine/sensors/nvml_abi.hpp"

namespace {

namespace nvml = wattbench::nvml;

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

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): NVIDIA's names
extern "C" {

int nvmlInit_v2() { return 0; }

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
}
// NOLINTEND(readability-identifier-naming)
