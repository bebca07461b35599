#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/time.hpp"

namespace wattbench {

struct Sample {
  std::string key;
  double value = 0;

  bool operator==(const Sample&) const = default;
};

/// One report of a meter: the values of its channels, which share an arrival time.
struct Frame {
  Instant arrived;
  std::vector<Sample> samples;
  std::optional<std::int64_t> counter;
  bool simulated = false;
};

/// One channel's value in one frame.
struct Reading {
  /// The arrival, less any delay on the way that the meter's counter reveals.
  Instant reported;
  double value = 0;
  bool simulated = false;
};

/// When a numbered frame came.
struct CountedArrival {
  std::int64_t frame_id = 0;
  std::int64_t counter = 0;
  Instant arrived;
};

struct FrameDelay {
  std::int64_t frame_id = 0;
  Nanoseconds delay{};
};

enum class TimingOrigin : std::uint8_t { period, device, given };

/// A reading is the mean over `window`, which ended `lag` before it was reported.
struct MeterTiming {
  Nanoseconds period{};
  Nanoseconds window{};
  Nanoseconds lag{};
  TimingOrigin origin = TimingOrigin::period;
  /// The maker's stated error, as a share of the reading.
  std::optional<double> accuracy;
  bool scale_verified = false;

  [[nodiscard]] TimeSpan window_of(Instant reported) const {
    return {reported - lag - window, reported - lag};
  }
};

/// The readings reported around one phase, in order, and the timing that applies to them.
struct PhaseReadings {
  MeterTiming timing;
  std::vector<Reading> readings;
};

/// What the user says about the meter. It overrides what the device implies.
struct GivenTiming {
  std::optional<Nanoseconds> window;
  std::optional<Nanoseconds> lag;
  std::optional<double> accuracy;

  [[nodiscard]] MeterTiming applied_to(MeterTiming timing) const;
  bool operator==(const GivenTiming&) const = default;
};

/// What a source knows about one of its channels.
struct ChannelTraits {
  std::string key;
  std::string unit;
  /// The power channel to take when the user names none.
  bool is_main = false;
  std::optional<Nanoseconds> window;
  std::optional<double> accuracy;
};

/// The given timing, else the device's known window, else the period; no lag unless given.
MeterTiming timing_for(const ChannelTraits& channel, Nanoseconds period, const GivenTiming& given);

/// How long a meter may say nothing before that counts as a gap.
Nanoseconds silence_limit(Nanoseconds period);

/// The median of some intervals between reports.
Nanoseconds typical_interval(std::vector<Nanoseconds> intervals);

}  // namespace wattbench
