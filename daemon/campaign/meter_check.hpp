#pragma once

#include <stop_token>

#include "core/channel_choice.hpp"
#include "daemon/campaign/host.hpp"
#include "daemon/campaign/runner.hpp"

namespace wattbench {

/// What a campaign will be measured with.
struct Meter {
  ChannelChoice channel;
  MeterTiming timing;
  bool simulated = false;
};

std::vector<SourceChannels> channels_of(const std::vector<SourceStatus>& sources);

/// What to check about a source that has given no readings.
std::string advice_on_silence(const SourceStatus& source);

/// Waits until every source has shown its channels and period. Throws Failure if one does not.
std::vector<SourceStatus> await_sources(Recorder& recorder, const Notice& notice,
                                        const std::stop_token& stop);

/// Throws InputError for an unknown channel, or a phase too short for it.
Meter choose_meter(const std::vector<SourceStatus>& sources, const Plan& plan);

/// The power before any load runs. Throws InputError if the channel stays at zero.
double listen_at_rest(const CampaignHost& host, Bench& bench, const Meter& meter);

/// Stores the campaign, and gives it what every source records from `from` on. Call it inside a transaction.
void attach_meter(const CampaignHost& host, Campaign& campaign, const Meter& meter, Instant from);

/// Ten seconds, or longer if that is needed to hold two whole readings.
Nanoseconds default_phase(const MeterTiming& timing);

}  // namespace wattbench
