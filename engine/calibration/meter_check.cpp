#include "engine/calibration/meter_check.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "analysis/meter/screening.hpp"
#include "analysis/phases/alignment.hpp"
#include "analysis/stats/statistics.hpp"

#include "base/os/wait.hpp"
#include "engine/calibration/refresh_search.hpp"
#include "engine/calibration/stored_calibration.hpp"
#include "engine/recorder/frame_queue.hpp"
#include "store/campaigns/campaigns.hpp"
#include "store/readings/calibrations.hpp"
#include "store/readings/timings.hpp"

namespace wattbench {
namespace {

/// A plug may be read only once a minute, and it takes up to three polls to show that.
constexpr Nanoseconds cadence_timeout = 4 * (default_plug_period + 10s);
constexpr Nanoseconds slowest_node = 11s;

/// Whether a source's period is known. One interval is enough for a slow meter, whose jitter is small beside
/// it.
bool is_known(const SourceStatus& source) {
  if (source.cadence || std::ranges::any_of(source.channels, &ChannelTraits::on_change)) {
    return source.latest_change && !source.awaits_cadence();
  }
  if (source.refresh) {
    return source.latest.has_value();
  }
  return source.period && (source.period > 5s || source.intervals >= (source.period > 300ms ? 3U : 9U));
}

/// Whether this is a node without watts, such as a radio thermometer, which may report only once a minute.
bool is_bystander(const SourceStatus& source) {
  return source.url != source.given_url &&
         std::ranges::count(source.channels, "W", &ChannelTraits::unit) == 0;
}

/// Whether the wanted channel may belong to a slow node that has not reported yet.
bool may_await_node(const std::vector<SourceStatus>& sources, const std::string& channel) {
  return std::ranges::any_of(sources,
                             [](const SourceStatus& source) { return source.url != source.given_url; }) &&
         (channel.find('/') == std::string::npos || matching_channels(channels_of(sources), channel).empty());
}

bool needs_no_wait(const SourceStatus& source) { return is_known(source) || is_bystander(source); }

std::string why_still_unknown(const SourceStatus& source) {
  return source.frames == 0 ? diagnose_silence(source).text()
                            : source.url + " gave too few readings to find its period";
}

std::string waiting_notice(const SourceStatus& source, bool could_do_without) {
  if (source.awaits_cadence()) {
    return fmt::format(
        "Waiting to see whether {} reports by a clock or on change, which can take three minutes.",
        source.url);
  }
  return fmt::format(
      "Waiting for readings from {}.{}", source.url,
      could_do_without ? " With a --channel on another source, a lost one is not waited for." : "");
}

}  // namespace

std::vector<SourceChannels> channels_of(const std::vector<SourceStatus>& sources) {
  std::vector<SourceChannels> channels;
  channels.reserve(sources.size());
  for (const SourceStatus& source : sources) {
    channels.push_back({source.url, source.channels, source.given_url});
  }
  return channels;
}

Diagnosis diagnose_silence(const SourceStatus& source) {
  const std::string problem = source.url + " gave no readings";
  if (source.rejected > 0) {
    return {fmt::format("{}, and {} inputs were rejected, the last as {}", problem, source.rejected,
                        source.last_rejection),
            fmt::format("check the {}", scheme_of(source.url).settings_to_check)};
  }
  return source.last_outage ? Diagnosis{problem + ": " + source.last_outage->reason}
                            : Diagnosis{problem, "check that the meter is powered and is the one named"};
}

bool has_input_ended(const std::vector<SourceStatus>& sources) {
  return std::ranges::all_of(sources, &SourceStatus::has_ended);
}

Nanoseconds pause_between_checks_for_end(const std::vector<std::string>& urls) {
  return std::ranges::all_of(urls, is_standard_input) ? Nanoseconds(100ms) : std::chrono::years(100);
}

bool are_known(const std::vector<SourceStatus>& sources, const std::string& channel) {
  const std::vector<ChannelChoice> matches = matching_channels(channels_of(sources), channel);
  if (matches.size() != 1) {
    return std::ranges::all_of(sources, needs_no_wait) && std::ranges::any_of(sources, is_known);
  }
  return std::ranges::all_of(sources, [&](const SourceStatus& source) {
    return source.url == matches.front().source ? is_known(source) : needs_no_wait(source) || source.in_gap();
  });
}

std::vector<SourceStatus> await_sources(const CampaignHost& host, const std::string& channel) {
  FrameQueue frames(host.recorder);
  Instant start = BootClock::now();
  std::size_t most_frames = 0;
  for (bool has_said = false;;) {
    std::vector<SourceStatus> sources = host.recorder.status();
    if (sources.empty()) {
      throw InputError("no source is configured any more");
    }
    if (are_known(sources, channel)) {
      if (!may_await_node(sources, channel) || BootClock::now() > start + slowest_node) {
        find_refreshes(host);
        return host.recorder.status();
      }
      sleep_for(200ms, host.stop);
      continue;
    }
    const SourceStatus& unknown = *std::ranges::find_if_not(sources, is_known);
    // Finding a board's rate and changing its period take several of its slow reports.
    constexpr std::size_t frames_worth_waiting_for = 8;
    if (unknown.frames > most_frames && unknown.frames <= frames_worth_waiting_for && has_said) {
      most_frames = unknown.frames;
      start = BootClock::now();
    }
    const Nanoseconds waited = BootClock::now() - start;
    const Nanoseconds timeout =
        std::max(unknown.cadence ? cadence_timeout : scheme_of(unknown.url).first_readings_timeout,
                 host.meter_timeout);
    if (waited > timeout) {
      throw Failure("{}", why_still_unknown(unknown));
    }
    if (waited > 3s && !std::exchange(has_said, true)) {
      host.notice(waiting_notice(unknown, sources.size() > 1 && channel.empty()));
    }
    // A plug's silence can settle its cadence, and no frame tells of that.
    frames.next(has_said && !unknown.awaits_cadence() ? timeout - waited : 3s, host.stop);
    if (host.stop.stop_requested()) {
      throw Stopped();
    }
  }
}

double listen_at_rest(const CampaignHost& host, Bench& bench, const Meter& meter) {
  const Instant start = bench.now();
  const Nanoseconds period = meter.timing.period;
  bench.wait_until(start + 500ms);
  if (!bench.await_reading(start - meter.timing.lookback(),
                           start + silence_limit(period) + host.meter_timeout)) {
    throw Failure("channel {} has stopped reporting", meter.channel.name());
  }
  const auto rest_w = [&] {
    return mean_by(sound_readings(bench.readings_since(Instant::min()), meter.timing), &Reading::value);
  };
  // Give a channel at zero two more readings to show life.
  for (int extra = 0; extra < 2 && rest_w() == 0; ++extra) {
    bench.await_reading(bench.now(), bench.now() + silence_limit(period));
  }
  if (std::ranges::all_of(bench.readings_since(Instant::min()),
                          [](const Reading& reading) { return reading.value == 0; })) {
    throw InputError("{}", advice_on_dead_channel(meter.channel.name()));
  }
  if (rest_w() < 0 && !meter.timing.scale_verified) {
    host.notice(diagnose_negative_watts(meter.channel).text());
  }
  return std::abs(rest_w());
}

void begin_campaign(const CampaignHost& host, Campaign& campaign, const Meter& meter, Instant from,
                    const std::function<void()>& store_more) {
  if (campaign.channel.keys.empty()) {
    campaign.started = std::chrono::system_clock::now();
  }
  campaign.channel = meter.channel;
  campaign.simulated = meter.simulated;
  campaign.status = CampaignStatus::running;
  campaign.reason.clear();
  host.store([&, id = campaign.id] {
    campaign.id = id;
    save_campaign(host.database, campaign);
    for (const SourceStatus& source : host.recorder.status()) {
      attach_recording(host.database, campaign.id, source.recording_uuid,
                       std::min(from, source.latest_change ? source.latest_change->arrived : from));
    }
    for (const auto& [key, timing] : meter.timings) {
      set_campaign_timing(host.database, campaign.id, meter.channel.source, key, timing);
    }
    save_fits(host.database, campaign.id, meter.calibration.fits, meter.calibration.switches);
    apply_stored_calibrations(host.database, campaign.id);
    store_more();
  });
  host.on_stored(campaign);
}

Nanoseconds default_phase(const MeterTiming& timing) {
  return std::max<Nanoseconds>(timing.on_change ? 30s : 10s, std::chrono::ceil<std::chrono::seconds>(
                                                                 shortest_phase(timing) + timing.period));
}

}  // namespace wattbench
