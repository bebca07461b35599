#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "base/config/setting.hpp"
#include "machine/counters/activity.hpp"

namespace wattbench {

/// Watts that are added while every component is at or above its threshold.
struct PlantedInteraction {
  Utilisation above;
  double watts = 0;
};

/// The defaults are a modest desktop.
struct ChannelModel {
  /// A process whose tree is watched; otherwise the whole machine.
  std::optional<int> watched_pid;
  double idle_w = 45;
  double noise_w = 0.6;
  double cpu_w = 64;
  double memory_w_per_gb_s = 2;
  double disk_w_per_100_mb_s = 3;
  double net_w_per_gbit_s = 1;
  double gpu_w = 120;
  std::vector<PlantedInteraction> interactions;

  /// Before noise and rounding.
  [[nodiscard]] double watts(const Utilisation& activity) const;
};

struct MeterModel {
  Nanoseconds period = 500ms;
  Nanoseconds lag = 30ms;
  std::uint32_t seed = 1;
  /// P1 to P6. A channel with no model has no clamp, and reads 0.
  std::array<std::optional<ChannelModel>, 6> channels{ChannelModel{}};
};

/// Applies a model file, or options with the same keys. A channel's keys at the top level apply to every
/// channel.
void apply_model_settings(const Setting& settings, MeterModel& model);

}  // namespace wattbench
