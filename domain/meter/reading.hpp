#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/text/time.hpp"
#include "domain/meter/diagnosis.hpp"
#include "domain/meter/provenance.hpp"
#include "domain/meter/source_info.hpp"

namespace wattbench {

struct Sample {
  std::string key;
  double value = 0;
  /// The reason why the value must not count toward any result, as a clause. It is empty for a sound value.
  std::string left_out;

  bool operator==(const Sample&) const = default;
};

/// One report of a meter: the values of its channels, which share an arrival time.
struct Frame {
  Instant arrived;
  std::vector<Sample> samples;
  std::optional<std::int64_t> counter;
  bool simulated = false;
  /// The meter that sent the frame, if the source is a radio receiver or a broker that carries several.
  std::string node;
  /// The time that this one report covers. It is set only while a board's period is being changed.
  std::optional<Nanoseconds> odd_window;
  /// The sender guarantees that no frame is missing before this one, however late it comes.
  bool follows_on = false;
  /// If a power model estimated the watts, this is its stated error, as a share of them. It is zero if an
  /// imported file does not give it.
  std::optional<double> model_error;

  [[nodiscard]] std::optional<double> value(std::string_view key) const;
  [[nodiscard]] Provenance provenance() const { return {simulated, model_error.has_value()}; }
};

/// The channel that holds a power model's watts.
constexpr std::string_view estimate_key = "estimated_w";
/// For each counter that lies beyond what a model has seen, its frame has a sample of 1 whose key is this
/// prefix and the counter's name.
constexpr std::string_view beyond_seen_prefix = "beyond_seen.";

/// Returns the names of the counters that these samples flag as beyond what their model has seen.
std::vector<std::string> counters_beyond_seen(const std::vector<Sample>& samples);

/// One channel's value in one frame.
struct Reading {
  /// The time of arrival, minus any delay in transit that the meter's counter reveals.
  Instant reported;
  double value = 0;
  bool simulated = false;
};

struct CountedArrival {
  std::int64_t frame_id = 0;
  std::int64_t counter = 0;
  Instant arrived;
};

struct FrameDelay {
  std::int64_t frame_id = 0;
  Nanoseconds delay{};
};

/// With `counter`, each reading was derived from an energy counter, and is the mean since the one before.
/// With `model`, each is a power model's estimate from the activity since the one before.
enum class TimingOrigin : std::uint8_t { period, device, given, fitted, counter, model };

/// Converts the number that a meter prints to the true value.
struct Scale {
  double gain = 1;
  double zero_offset = 0;
  double curvature = 0;
  /// The largest printed value that the curve was fitted to. Beyond it, the line goes on straight.
  double curved_until = 0;

  [[nodiscard]] double operator()(double printed) const {
    const double curved = std::clamp(printed, -curved_until, curved_until);
    return gain * printed + zero_offset + curvature * curved * (2 * printed - curved);
  }
  bool operator==(const Scale&) const = default;
};

/// A reading is the mean over `window`, which ended `lag` before it was reported.
struct MeterTiming {
  Nanoseconds period{};
  Nanoseconds window{};
  Nanoseconds lag{};
  /// The window may have lain up to this much earlier.
  Nanoseconds slack{};
  TimingOrigin origin = TimingOrigin::period;
  /// The meter reports only when its value changes, so a value holds until the next report.
  bool on_change = false;
  /// The stated error of the meter or the model, as a share of the reading.
  std::optional<double> accuracy;
  Scale scale;
  bool scale_verified = false;

  /// Whether the readings were computed from counters. Their windows are then exact, and a value that repeats
  /// or jumps is no fault of a meter.
  [[nodiscard]] bool is_computed() const {
    return origin == TimingOrigin::counter || origin == TimingOrigin::model;
  }
  /// The span that holds every position which the window of a reading may have had.
  [[nodiscard]] TimeSpan window_of(Instant reported) const {
    return {reported - lag - window - slack, reported - lag};
  }
  /// How long the meter may be silent before that counts as a gap.
  [[nodiscard]] Nanoseconds longest_silence() const;
  /// How long before a phase a reading may have been reported and still hold during the phase.
  [[nodiscard]] Nanoseconds lookback() const { return on_change ? longest_silence() : 0s; }
};

/// What the user says about the meter. It overrides what the device implies.
struct GivenTiming {
  std::optional<Nanoseconds> window;
  std::optional<Nanoseconds> lag;
  std::optional<double> accuracy;
  std::optional<double> gain;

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
  Nanoseconds slack{};
  bool on_change = false;
  std::optional<double> accuracy;
  Scale scale;
  /// What the channel measures, in words for a report, where they say more than its scope does.
  std::string covers;
  /// The channels whose values already hold this one's.
  std::vector<std::string> part_of;
  /// What a reader of this channel's results must be told.
  std::optional<Diagnosis> caveat;
  /// The clamp's rated current, and the share of it below which this meter is unreliable.
  std::optional<double> rating_a;
  double least_share = 0.01;
  /// The power below which the meter is unreliable, in true watts.
  std::optional<double> least_w;
  /// The values are apparent power, because the meter has no voltage sensor.
  bool is_apparent = false;
  /// The values come from an energy counter that wattbench reads, so no fit could improve their timing.
  bool has_exact_window = false;
  SourceInfo info;

  /// Notes that the channel's values come from a power model with this stated error.
  void mark_as_estimated(double model_error) {
    info.is_estimated = true;
    accuracy = model_error > 0 ? std::optional(model_error) : std::nullopt;
  }
  /// What the channel measures, in words: `covers`, or else the usual words for its scope.
  [[nodiscard]] std::string coverage() const;
};

/// Takes the readings of a file as they are parsed.
struct ReadingsVisitor {
  /// Called for each channel before its first value.
  std::function<void(const ChannelTraits&)> on_channel;
  std::function<void(Frame)> on_frame;
};

/// What is left to say about a file of readings once it has been read.
struct ReadingsSummary {
  /// The file's dates name no zone and were read as UTC, so they line up only with other such dates.
  bool lacks_zone = false;
  /// The meter's period, if the times of the rows do not show it.
  std::optional<Nanoseconds> period;
  /// Whether the file has a row only when the value changes, if its layout tells.
  std::optional<bool> reports_on_change;
  /// The times of the rows that hold no value.
  std::vector<Instant> empty_rows;
  std::vector<std::string> warnings;
};

/// A channel's timing. The window is the given one, else the device's, else the period. There is no lag
/// unless one is given.
MeterTiming timing_for(const ChannelTraits& channel, Nanoseconds period, const GivenTiming& given);

/// How long a meter of this period may be silent before that counts as a gap.
Nanoseconds silence_limit(Nanoseconds period);

/// The largest power of ten, up to `coarsest`, of which the value is a multiple.
double decimal_step(double value, double coarsest = 1);

/// The median of some intervals between reports.
Nanoseconds typical_interval(std::vector<Nanoseconds> intervals);

}  // namespace wattbench
