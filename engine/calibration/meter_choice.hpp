#pragma once

#include <map>
#include <optional>

#include "domain/meter/channel_choice.hpp"
#include "engine/calibration/load_pattern.hpp"
#include "engine/design/plan.hpp"

namespace wattbench {

/// What a campaign will be measured with.
struct Meter {
  ChannelChoice channel;
  MeterTiming timing;
  /// The timing of each of the source's channels by key, so that any of them can be analysed later.
  std::map<std::string, MeterTiming> timings;
  bool simulated = false;
  /// The source's fits, with the load pattern if it was driven just now.
  PatternFits calibration;
  /// Whether the timing is neither given, nor fitted, nor known exactly.
  bool lacks_timing = false;
  /// The watts that the pattern's load added when this meter was calibrated. Only a wall meter has it.
  std::optional<double> calibrated_rise_w;
  /// The idle power, once it has been measured.
  double resting_w = 0;
};

/// Takes the plan's channel, else the only one, else the one that a calibration found. The result is empty if
/// there are several and a new calibration could choose. Throws InputError for an unknown channel.
std::optional<Meter> find_meter(Database& database, const std::vector<SourceStatus>& sources,
                                const Plan& plan);

/// Chooses the meter and fits its timing by driving a load pattern. Throws InputError unless the channel
/// responds or, if the plan names none, exactly one does.
Meter calibrate_meter(const CampaignHost& host, const std::vector<SourceStatus>& sources, const Plan& plan,
                      PatternChoice pattern);

/// The channels of one source that, according to these fits, follow this machine's power, if any do.
std::optional<ChannelChoice> responding_channels(const std::vector<SourceChannels>& seen,
                                                 const std::vector<ChannelFit>& fits);

/// Runs the pattern's load once, to see that the clamp has not been moved since its calibration.
bool still_responds(const CampaignHost& host, const Meter& meter);

/// Throws InputError if no reading could lie wholly inside one of the plan's phases.
void check_phase_length(const Plan& plan, const MeterTiming& timing);

}  // namespace wattbench
