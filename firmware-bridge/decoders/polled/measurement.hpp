#pragma once

#include <optional>
#include <string>
#include <vector>

#include "domain/meter/reading.hpp"

// What the driver of a polled meter tells the poller.
namespace wattbench {

/// The key of a meter's only or total power.
constexpr const char* polled_power_key = "power_w";
/// The key of the energy counter that belongs to the main channel.
constexpr const char* polled_energy_key = "energy_j";

struct PolledChannel {
  std::string key;
  std::string unit = "W";
  /// The power channel to take when the user names none. A measurement without it is a gap.
  bool is_main = false;
  /// What the channel measures, in words for a report, where they say more than the source's scope does.
  std::string covers;
  /// The channels whose values already hold this one's.
  std::vector<std::string> part_of;
  /// The time that a value is the mean of, if the meter says so.
  std::optional<Nanoseconds> window;
  /// The stated error is this share of the reading, plus `accuracy_offset` in the channel's unit.
  std::optional<double> accuracy;
  double accuracy_offset = 0;
  /// The resolution, in the channel's unit. Without it, the first value's decimal places are taken.
  std::optional<double> step;
};

struct MeterDescription {
  std::vector<PolledChannel> channels;
  /// The time between polls, unless the user gives one. It is zero if a poll waits for the next reading.
  Nanoseconds poll_period = 250ms;
  /// How often the meter measures, if the driver knows. Zero says that every measurement is a new one.
  std::optional<Nanoseconds> refresh;
  /// How often a steady value counts as measured again, until changes of the value show the refresh.
  Nanoseconds assumed_refresh = 1s;
  /// Which sensor the driver chose, if the device has several that disagree. A recording keeps to its first.
  std::string sensor;
  /// Options such as "current_range=2" for what the driver chose by itself. The driver is given them when it
  /// connects again, so that its choice holds for the whole recording.
  std::vector<std::string> chosen_options;
};

/// The values that a meter gave at one time.
struct Measurement {
  std::vector<Sample> samples;
  /// When the meter took them, if it says so. Otherwise the poller uses the times of the request and reply.
  std::optional<Instant> measured;
  /// Why the meter has no value, as a clause. If this is not empty, the measurement is a gap.
  std::string gap;
  /// Something to tell the user once, as a clause.
  std::string advice;
};

/// A meter has refused the user's name or password. Such a login is retried slowly, because many devices lock
/// an account after a few failures.
class LoginRefused : public MeterError {
 public:
  using MeterError::MeterError;
};

}  // namespace wattbench
