#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <random>
#include <vector>

#include "base/config/setting.hpp"
#include "machine/counters/activity.hpp"

namespace wattbench {

/// Watts that are added while every component is at or above its threshold.
struct PlantedInteraction {
  Utilisation above;
  double watts = 0;
};

/// The power of the machine behind one channel. The defaults describe a modest desktop computer.
struct ChannelModel {
  /// The process that is watched, with its descendants. If there is none, the whole machine is watched.
  std::optional<int> watched_pid;
  double idle_w = 45;
  double noise_w = 0.6;
  double cpu_w = 64;
  double memory_w_per_gb_s = 2;
  double disk_w_per_100_mb_s = 3;
  double net_w_per_gbit_s = 1;
  double gpu_w = 120;
  std::vector<PlantedInteraction> interactions;

  [[nodiscard]] double true_watts(const Utilisation& activity) const;
  [[nodiscard]] double with_noise(double watts, std::mt19937& random) const;
};

/// Rounds as the firmware does, which adds a half and truncates.
// NOLINTNEXTLINE(bugprone-incorrect-roundings): it imitates that rounding
constexpr long long whole_watts(double watts) { return static_cast<long long>(watts + 0.5); }

struct MeterModel {
  Nanoseconds period = 500ms;
  Nanoseconds lag = 30ms;
  std::uint32_t seed = 1;
  /// The channels P1 to P6. A channel without a model has no clamp, and reads 0.
  std::array<std::optional<ChannelModel>, 6> channels{ChannelModel{}};
};

/// Applies a model file, or options with the same keys. A top-level channel key applies to all channels.
void apply_model_settings(const Setting& settings, MeterModel& model);

}  // namespace wattbench
