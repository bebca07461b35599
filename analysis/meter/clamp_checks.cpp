#include "analysis/meter/clamp_checks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text/text.hpp"

namespace wattbench {

bool may_be_assumed_voltage(std::string_view key) {
  return equal_ignoring_case(key, "Vrms") || equal_ignoring_case(key, "V1") ||
         equal_ignoring_case(key, "Vrms1");
}

std::optional<std::string> check_voltage(std::span<const double> volts) {
  constexpr std::size_t least_readings = 3;
  constexpr double least_mains_v = 50;
  if (volts.size() < least_readings || volts.front() < least_mains_v ||
      std::ranges::any_of(volts, [&](double value) { return value != std::round(volts.front()); })) {
    return std::nullopt;
  }
  return fmt::format(
      "The voltage is always exactly {:.0f} V, so the board is probably assuming it. Its watts are then "
      "apparent power (VA), which is too high and does not add up across loads. Connect its voltage sensor, "
      "and restart it.",
      volts.front());
}

std::optional<std::string> check_clamp_range(const ChannelTraits& channel, double lowest_w) {
  if (!channel.least_w || std::abs(lowest_w) >= *channel.least_w) {
    return std::nullopt;
  }
  return fmt::format(
      "A load of {0:.0f} W is too small for the clamp on {1}, which is unreliable below about {2:.0f} W. Use "
      "a clamp of a lower rating, or a splitter that passes the conductor through it several times, and add "
      "{1}.turns=N to the source's options.",
      std::abs(lowest_w), channel.key, *channel.least_w);
}

}  // namespace wattbench
