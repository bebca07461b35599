#pragma once

#include <stop_token>

#include "domain/meter/channel_choice.hpp"
#include "engine/calibration/meter_choice.hpp"
#include "engine/run/host.hpp"
#include "engine/run/runner.hpp"

namespace wattbench {

std::vector<SourceChannels> channels_of(const std::vector<SourceStatus>& sources);

/// What to check about a source that has given no readings.
Diagnosis diagnose_silence(const SourceStatus& source);

/// Whether the only source is standard input, and that has ended.
bool has_input_ended(const std::vector<SourceStatus>& sources);
/// How long to wait before asking that again. It is as good as for ever unless a source is standard input.
Nanoseconds pause_between_checks_for_end(const std::vector<std::string>& urls);

/// Whether the sources have shown their channels and periods. One that is lost is not needed if another has
/// the wanted channel.
bool are_known(const std::vector<SourceStatus>& sources, const std::string& channel);

/// Waits until the sources are known, with a load if a polled meter is too steady to show its refresh.
/// Throws Failure after a timeout.
std::vector<SourceStatus> await_sources(const CampaignHost& host, const std::string& channel);

/// Measures the idle power before any load runs. Throws InputError if the channel stays at zero.
double listen_at_rest(const CampaignHost& host, Bench& bench, const Meter& meter);

/// Stores the campaign as running, and gives it what every source records from `from` on. `store_more` joins
/// that transaction.
void begin_campaign(
    const CampaignHost& host, Campaign& campaign, const Meter& meter, Instant from,
    const std::function<void()>& store_more = [] {});

/// The default length of a phase: ten seconds, or longer if two whole readings or a smart plug need more.
Nanoseconds default_phase(const MeterTiming& timing);

}  // namespace wattbench
