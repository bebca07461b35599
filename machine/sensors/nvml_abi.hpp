#pragma once

#include <array>
#include <cstdint>

// The little of NVML's binary interface that is needed beyond integers and pointers.
namespace wattbench::nvml {

constexpr int success = 0;
constexpr int invalid_argument = 2;
constexpr int not_found = 6;
constexpr unsigned instant_power_field = 186;
constexpr int unsigned_int_type = 1;
constexpr int core_temperature_sensor = 0;
constexpr int multiprocessor_clock = 1;
/// The power cap, hardware slowdown, thermal slowdown in software and in hardware, and the power brake.
constexpr unsigned long long throttling_reasons = 0x4 | 0x8 | 0x20 | 0x40 | 0x80;

/// nvmlFieldValue_t
struct FieldValue {
  unsigned field = 0;
  unsigned scope = 0;
  std::int64_t timestamp_us = 0;
  std::int64_t latency_us = 0;
  int type = 0;
  int status = 0;
  /// The first half of an eight-byte union.
  alignas(8) unsigned unsigned_int = 0;
};

/// nvmlPciInfo_t, as nvmlDeviceGetPciInfo_v3 fills it
struct PciInfo {
  std::array<char, 16> short_bus_id{};
  unsigned domain = 0;
  unsigned bus = 0;
  unsigned device = 0;
  unsigned device_id = 0;
  unsigned subsystem_id = 0;
  std::array<char, 32> bus_id{};
};
static_assert(sizeof(PciInfo) == 68);

}  // namespace wattbench::nvml
