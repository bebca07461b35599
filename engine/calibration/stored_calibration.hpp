#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "domain/meter/calibration.hpp"
#include "domain/meter/channel_choice.hpp"
#include "engine/recorder/source_status.hpp"
#include "store/connection/database.hpp"

// Applies earlier calibrations to a campaign. They are found by a channel's identity, so they follow a
// meter to another URL, and do not pass to another meter at the same URL.
namespace wattbench {

/// Applies a fit, and the scale from the channel's latest reference point, to a timing. A window or lag that
/// the user gave is kept. With a `campaign`, points taken after it began are ignored, so that it stays on one
/// scale when it is resumed.
MeterTiming calibrated_timing(Database& database, const std::string& identity, MeterTiming timing,
                              const std::optional<TimingFit>& fit,
                              std::optional<std::int64_t> campaign = std::nullopt);

/// Converts a live value to the true one. A live value has the scale of the source's options already, and a
/// stored calibration replaces that scale.
double corrected_value(double live, const ChannelTraits& channel, const MeterTiming& calibrated);

/// Corrects the live values of a source's power channels by their stored scales.
void apply_stored_scales(Database& database, const std::vector<ChannelTraits>& channels,
                         std::vector<Sample>& values);

/// The latest fit of each of these sources' channels that was made at the source's present period.
std::vector<ChannelFit> stored_fits(Database& database, const std::vector<SourceStatus>& sources);

/// The channels in `seen` that the latest calibration chose for this machine, summed if there are several.
std::optional<ChannelChoice> calibrated_channel(Database& database, const std::vector<SourceChannels>& seen);

/// Gives the stored timing and scale to each channel that a running campaign records and has not given a
/// timing itself.
void apply_stored_calibrations(Database& database, std::int64_t campaign);

}  // namespace wattbench
