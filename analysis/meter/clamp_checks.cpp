#include "analysis/meter/clamp_checks.hpp"

#include <algorithm>
#include <cmath>

#include "base/text/text.hpp"

namespace wattbench {

bool may_be_assumed_voltage(std::string_view key) {
  return equal_ignoring_case(key, "Vrms") || equal_ignoring_case(key, "V1") ||
         equal_ignoring_case(key, "Vrms1");
}

std::optional<Warning> check_voltage(std::span<const double> volts) {
  constexpr std::size_t least_readings = 3;
  constexpr double least_mains_v = 50;
  if (volts.size() < least_readings || volts.front() < least_mains_v ||
      std::ranges::any_of(volts, [&](double value) { return value != std::round(volts.front()); })) {
    return std::nullopt;
  }
  return Warning{WarningCode::assumed_voltage, {}, {{"voltage_v", volts.front()}}};
}

std::optional<Warning> check_clamp_range(const ChannelTraits& channel, double lowest_w) {
  if (!channel.least_w || std::abs(lowest_w) >= *channel.least_w) {
    return std::nullopt;
  }
  return Warning{WarningCode::below_clamp_range,
                 {channel.key},
                 {{"load_w", std::abs(lowest_w)}, {"least_w", *channel.least_w}}};
}

}  // namespace wattbench
