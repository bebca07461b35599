#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "domain/campaign/campaign.hpp"
#include "domain/results/interval.hpp"

// An audit compares power channels with a reference channel that was recorded at the same time.
namespace wattbench {

struct AuditRequest {
  std::string reference;
  /// If this is empty, every other power channel is audited.
  std::vector<std::string> channels;
  /// The latest recording is audited whole, in place of a campaign.
  bool wants_recording = false;
};

/// The means of a channel and of the reference over the same time.
struct ComparedPower {
  double reference_w = 0;
  double channel_w = 0;
};

/// A channel's error under one condition or, without conditions, in one band of the reference's power.
struct LoadError {
  /// This is empty for a band.
  std::string condition;
  ComparedPower mean;
  Mean error_w;
};

/// A fitted time, with the range of values that the readings allow.
struct FittedTime {
  double value_s = 0;
  Interval range_s;
};

struct AuditedTiming {
  /// The time from the middle of a reading's window until its report.
  FittedTime delay;
  /// The time from the end of the window until the report.
  FittedTime lag;
  /// This is empty if the readings do not show it. The lag then assumes the channel's recorded window.
  std::optional<FittedTime> window;
};

/// The line `channel = gain * reference + offset_w`.
struct ChannelLine {
  Mean gain;
  Mean offset_w;
  /// The root mean square of the error that the line leaves.
  double residual_w = 0;
};

struct ChannelErrors {
  Seconds compared{};
  /// The number of blocks behind the intervals.
  std::size_t blocks = 0;
  ComparedPower mean;
  /// The error of the channel's mean, as a share of the reference's mean.
  Mean bias;
  double rms_error_w = 0;
  /// Whether the reference's power moved far enough, and for long enough, to show a gain.
  bool has_varied = false;
  /// The share of the channel's variance that the reference explains.
  double r_squared = 0;
  std::optional<ChannelLine> line;
  std::optional<AuditedTiming> timing;
  std::vector<LoadError> by_load;
  /// A sample of short stretches, for a plot.
  std::vector<ComparedPower> points;
};

/// Describes one of an audit's channels, or its reference.
struct AuditedMeter {
  ChannelChoice channel;
  /// The name by which `--channel` finds the channel.
  std::string name;
  std::string covers;
  Provenance provenance;
  /// The timing and scale with which the readings were recorded. The period is the median interval.
  MeterTiming timing;
  /// Whether the scale changed during the readings.
  bool has_mixed_scales = false;
  std::int64_t recording_id = 0;
};

struct ChannelAudit {
  AuditedMeter meter;
  /// The channel is known to measure another part of the machine than the reference does.
  bool covers_other_part = false;
  std::optional<double> step_w;
  /// This is empty if the channel and the reference have no readings at the same time.
  std::optional<ChannelErrors> errors;
};

struct Audit {
  /// This is empty for a recording.
  std::optional<Campaign> campaign;
  AuditedMeter reference;
  std::vector<ChannelAudit> channels;

  [[nodiscard]] Provenance provenance() const {
    Provenance all = reference.provenance;
    for (const ChannelAudit& channel : channels) {
      all |= channel.meter.provenance;
    }
    return all;
  }
};

/// What an audit has stored for a channel. The true watts are `gain * printed + offset_w`.
struct StoredCorrection {
  /// The number of the calibration that holds it.
  std::int64_t calibration = 0;
  std::string channel;
  double gain = 1;
  double offset_w = 0;
  /// These are empty if no timing was stored.
  std::optional<double> window_s;
  std::optional<double> lag_s;
};

}  // namespace wattbench
