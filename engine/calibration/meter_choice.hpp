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
  /// By key, for each of the source's channels, so that a second look at one has its timing too.
  std::map<std::string, MeterTiming> timings;
  bool simulated = false;
  /// The source's, and the pattern if that was driven just now.
  PatternFits calibration;
  /// Its timing is neither given, nor fitted, nor known exactly.
  bool lacks_timing = false;
  /// For a meter at the wall that was calibrated, what the pattern's load added then.
  std::optional<double> calibrated_rise_w;
  /// Set once it has been listened to.
  double resting_w = 0;
};

/// The plan's channel, else the only one, else the one that calibration has found, with all that is known of
/// it. Nothing if there are several and calibrating could choose. Throws InputError for an unknown channel.
std::optional<Meter> find_meter(Database& database, const std::vector<SourceStatus>& sources,
                                const Plan& plan);

/// Chooses the meter and fits its timing by driving a load pattern. Throws InputError unless the channel
/// responds or, if the plan names none, exactly one does.
Meter calibrate_meter(const CampaignHost& host, const std::vector<SourceStatus>& sources, const Plan& plan,
                      std::optional<std::string> load = std::nullopt,
                      std::optional<Nanoseconds> duration = std::nullopt);

/// The channels of one source that follow this machine by these fits. Nothing if none does.
std::optional<ChannelChoice> responding_channels(const std::vector<SourceChannels>& seen,
                                                 const std::vector<ChannelFit>& fits);

/// Runs the pattern's load once, to see that the clamp has not been moved since its calibration.
bool still_responds(const CampaignHost& host, const Meter& meter);

/// Throws InputError if no reading could lie wholly inside one of the plan's phases.
void check_phase_length(const Plan& plan, const MeterTiming& timing);

}  // namespace wattbench
