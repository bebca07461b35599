#pragma once

#include <cstdint>

#include "core/time.hpp"

namespace wattbench {

/// How long a plug may take to show a change. Makers do not say.
constexpr Nanoseconds plug_window = 2s;
/// Both ESPHome and Zigbee2MQTT read a plug once a minute unless they are set otherwise.
constexpr Nanoseconds default_plug_period = 60s;

/// How a smart plug has been seen to report.
struct Cadence {
  enum class Kind : std::uint8_t { unknown, periodic, on_change };

  Kind kind = Kind::unknown;
  /// The time between the reports of a periodic plug, each of which is the mean since the one before.
  Nanoseconds period{};
  /// How much earlier than that a periodic plug's window may have lain.
  Nanoseconds slack{};
  /// The first of the messages that show this cadence, and so the time from which it holds.
  Instant since;
};

}  // namespace wattbench
