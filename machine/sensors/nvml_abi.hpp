#pragma once

#include <array>
#include <cstdint>

// The little of NVML's binary interface that is needed beyond integers and pointers.
namespace wattbench::nvml {

constexpr int success = 0;
constexpr int invalid_argument = 2;
constexpr int not_found = 6;
constexpr int insufficient_size = 7;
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

/// nvmlUtilization_t, which covers the last sixth of a second to one second, depending on the card
struct Utilisation {
  unsigned gpu_percent = 0;
  unsigned memory_percent = 0;
};

/// nvmlProcessUtilizationSample_t
struct ProcessUtilisation {
  unsigned pid = 0;
  unsigned long long timestamp_us = 0;
  unsigned multiprocessor_percent = 0;
  unsigned memory_percent = 0;
  unsigned encoder_percent = 0;
  unsigned decoder_percent = 0;
};
static_assert(sizeof(void*) != 8 || sizeof(ProcessUtilisation) == 32);

/// nvmlProcessInfo_v2_t, which the lists of running processes of version 3 hold
struct ProcessInfo {
  unsigned pid = 0;
  unsigned long long used_bytes = 0;
  unsigned gpu_instance = 0;
  unsigned compute_instance = 0;
};
static_assert(sizeof(void*) != 8 || sizeof(ProcessInfo) == 24);

/// nvmlMemory_v2_t
struct Memory {
  /// The structure's size, with its version in the top byte.
  unsigned version = 40U | 2U << 24U;
  unsigned long long total_bytes = 0;
  unsigned long long reserved_bytes = 0;
  unsigned long long free_bytes = 0;
  unsigned long long used_bytes = 0;
};
static_assert(sizeof(Memory) == 40);

/// nvmlGpmSupport_t
struct GpmSupport {
  unsigned version = 1;
  unsigned is_supported = 0;
};

/// Each of these metrics is a percentage.
enum class GpmMetricId : unsigned {  // NOLINT(performance-enum-size): the size is NVML's
  none = 0,
  busy = 1,
  multiprocessors = 2,
  occupancy = 3,
  integer = 4,
  any_tensor = 5,
  dram_bandwidth = 10,
  fp64 = 11,
  fp32 = 12,
  fp16 = 13
};

/// nvmlGpmMetric_t
struct GpmMetric {
  GpmMetricId id = GpmMetricId::none;
  int status = 0;
  double value = 0;
  /// The metric's short name, long name and unit.
  std::array<const char*, 3> texts{};
};
static_assert(sizeof(void*) != 8 || sizeof(GpmMetric) == 40);

/// nvmlGpmMetricsGet_t
struct GpmMetricsRequest {
  unsigned version = 1;
  unsigned count = 0;
  void* earlier_sample = nullptr;
  void* later_sample = nullptr;
  /// NVML's array has grown with its releases, so far to 333 entries, without a change of version.
  std::array<GpmMetric, 512> metrics{};
};

}  // namespace wattbench::nvml
