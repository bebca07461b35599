#include "domain/activity/activity.hpp"

#include <fmt/core.h>

#include <array>

namespace wattbench {
namespace {

struct KnownCounter {
  std::string_view component;
  std::string_view quantity;
  double quoted_amount;
  std::string_view quoted_words;
  CounterRole role = CounterRole::work;
};

constexpr auto known_counters = std::to_array<KnownCounter>({
    {"cpu", "busy_threads", 1, "busy thread"},
    {"cpu", "busy_cores", 1, "busy core"},
    {"cpu", "clock_hz", 1e9, "GHz", CounterRole::clock},
    {"cpu", "cycles_per_s", 1e9, "billion cycles a second"},
    {"cpu", "instructions_per_s", 1e9, "billion instructions a second"},
    {"cpu", "package_w", 1, "watt of the packages, by RAPL", CounterRole::power},
    {"memory", "cache_misses_per_s", 1e7, "10 million cache misses a second"},
    {"memory", "dram_w", 1, "watt of the memory, by RAPL", CounterRole::power},
    {"disk", "read_bytes_per_s", 1e8, "100 MB/s read"},
    {"disk", "written_bytes_per_s", 1e8, "100 MB/s written"},
    {"disk", "requests_per_s", 1e3, "1,000 requests a second"},
    {"net", "received_bytes_per_s", 1e8, "100 MB/s received"},
    {"net", "sent_bytes_per_s", 1e8, "100 MB/s sent"},
    {"net", "packets_per_s", 1e5, "100,000 packets a second"},
    {"gpu", "awake_share", 1, "card that a program holds open", CounterRole::awake},
    {"gpu", "clock_hz", 1e9, "GHz", CounterRole::clock},
    {"gpu", "busy_pct", 10, "10 % of the time running a kernel"},
    {"gpu", "memory_busy_pct", 10, "10 % of the time using memory"},
    {"gpu", "sm_pct", 10, "10 % of the multiprocessors' time"},
    {"gpu", "occupancy_pct", 10, "10 % occupancy"},
    {"gpu", "integer_pct", 10, "10 % of the integer units"},
    {"gpu", "fp16_pct", 10, "10 % of the FP16 units"},
    {"gpu", "fp32_pct", 10, "10 % of the FP32 units"},
    {"gpu", "fp64_pct", 10, "10 % of the FP64 units"},
    {"gpu", "tensor_pct", 10, "10 % of the tensor cores"},
    {"gpu", "dram_pct", 10, "10 % of the memory's bandwidth"},
    {"gpu", "power_w", 1, "watt of the card, by NVML", CounterRole::power},
});

}  // namespace

CounterInfo counter_info(std::string_view name) {
  const std::size_t first_dot = name.find('.');
  const std::size_t last_dot = name.rfind('.');
  for (const KnownCounter& known : known_counters) {
    if (known.component == name.substr(0, first_dot) && known.quantity == name.substr(last_dot + 1)) {
      // A device's own name may hold dots, as a network interface's can.
      const std::string_view device =
          first_dot == last_dot ? "" : name.substr(first_dot + 1, last_dot - first_dot - 1);
      return {std::string(known.component), std::string(device),
              std::string(known.quantity),  known.role,
              known.quoted_amount,          std::string(known.quoted_words)};
    }
  }
  return {.quantity = std::string(name)};
}

std::string counter_name(std::string_view component, std::string_view device, std::string_view quantity) {
  return fmt::format("{}.{}{}{}", component, device, device.empty() ? "" : ".", quantity);
}

ActivitySample with_presumed_values(ActivitySample sample) {
  sample.values.merge(sample.presumed);
  return sample;
}

CounterValues mean_activity(std::span<const ActivitySample> samples, TimeSpan span) {
  CounterValues sums;
  std::map<std::string, double> covered_s;
  for (const ActivitySample& sample : samples) {
    const double overlap_s = to_seconds(span.overlap(sample.span));
    if (overlap_s <= 0) {
      continue;
    }
    for (const auto& [name, value] : sample.values) {
      sums[name] += value * overlap_s;
      covered_s[name] += overlap_s;
    }
  }
  for (auto& [name, sum] : sums) {
    sum /= covered_s.at(name);
  }
  return sums;
}

}  // namespace wattbench
