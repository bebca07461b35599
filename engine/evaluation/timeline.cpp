#include "engine/evaluation/timeline.hpp"

#include <algorithm>
#include <map>

#include "domain/campaign/enum_names.hpp"
#include "engine/evaluation/trace.hpp"
#include "store/campaigns/phases.hpp"

namespace wattbench {
namespace {

/// At up to 35 bytes each, this keeps a page under 4 MB.
constexpr std::size_t points_per_page = 100'000;
/// This allows for the twelve clamps of the largest board, and a few sensors.
constexpr std::size_t most_traces = 16;
/// A browser redraws this many points without a noticeable delay.
constexpr std::size_t most_points_per_trace = 40'000;
constexpr std::size_t least_points_per_trace = 400;

/// Returns the timeline's start on each clock. A later boot is placed by its wall clock, but never overlaps
/// an earlier one, as it could on a machine that forgets the date.
std::map<std::int64_t, Instant> zeros_of(const std::vector<Stretch>& stretches) {
  std::map<std::int64_t, Instant> zeros;
  Nanoseconds reached{};
  for (const Stretch& stretch : stretches) {
    const Stretch& first = stretches.front();
    const Instant by_wall_clock = first.span.start + first.utc_offset - stretch.utc_offset;
    const auto zero = zeros.emplace(stretch.clock_id, std::min(by_wall_clock, stretch.span.start - reached));
    reached = std::max(reached, stretch.span.end - zero.first->second);
  }
  return zeros;
}

/// In a campaign of loads, the meter's other channels belong to other machines.
std::vector<ChannelChoice> channels_to_draw(const std::vector<Stretch>& stretches, const Results& results) {
  const Campaign& campaign = results.campaign;
  std::vector<ChannelChoice> channels;
  const auto add = [&](const ChannelChoice& channel) {
    if (!channel.keys.empty() && std::ranges::count(channels, channel) == 0) {
      channels.push_back(channel);
    }
  };
  add(campaign.channel);
  for (const OtherMeter& meter : results.beside) {
    add(meter.channel);
  }
  if (channels.empty() || campaign.traits().labels_a_recording) {
    for (const Stretch& stretch : stretches) {
      std::ranges::for_each(stretch.power_channels, add);
    }
  }
  return channels;
}

std::string why_left_out(const Phase& phase, const Campaign& campaign) {
  if (phase.status != PhaseStatus::done) {
    return name_of(phase.status) + (phase.reason.empty() ? "" : ": " + phase.reason);
  }
  if (campaign.finished_blocks && phase.block > campaign.finished_blocks) {
    return "its block was not finished";
  }
  return campaign.channel.keys.empty() ? "no channel is chosen" : "its readings give no watts for it";
}

/// Returns where on the timeline the readings are drawn that lie wholly inside the phase, after its warm-up.
TimeSpan counted_span(const Phase& phase, const PhasePower& power, const MeterTiming& timing) {
  if (timing.on_change) {
    return {power.used_from + timing.window, phase.span.end};
  }
  return {power.used_from + timing.slack + timing.window / 2, phase.span.end - timing.window / 2};
}

std::vector<TimelinePhase> place_phases(Database& database, const Results& results,
                                        const std::map<std::int64_t, Instant>& zeros) {
  const auto clocks = clocks_of_phases(database, results.campaign.id);
  std::map<std::int64_t, const PhasePower*> powers;
  for (const PhasePower& power : results.phases) {
    powers[power.phase_id] = &power;
  }
  std::map<std::int64_t, double> joules;
  for (const PhaseEnergy& energy : results.work.phases) {
    joules[energy.phase_id] = energy.joules;
  }
  std::vector<TimelinePhase> placed;
  for (const Phase& phase : load_phases(database, results.campaign.id)) {
    const auto zero = zeros.find(clocks.at(phase.id));
    if (zero == zeros.end()) {
      continue;
    }
    const auto seconds = [&](Instant time) { return to_seconds(time - zero->second); };
    TimelinePhase& shown = placed.emplace_back(
        TimelinePhase{seconds(phase.span.start), seconds(phase.span.end), phase.condition.name, phase.block});
    if (joules.contains(phase.id) && phase.span.length() > 0s) {
      shown.counted = {shown.start_s, shown.end_s, joules.at(phase.id) / to_seconds(phase.span.length())};
    } else if (const auto power = powers.find(phase.id); power != powers.end()) {
      const TimeSpan counted = counted_span(phase, *power->second, results.meter);
      shown.counted = {seconds(counted.start), seconds(counted.end), power->second->watts};
    } else {
      shown.left_out = why_left_out(phase, results.campaign);
    }
  }
  return placed;
}

Timeline read_timeline(Database& database, const std::vector<Stretch>& stretches, const Results& results,
                       std::size_t most_points) {
  Timeline timeline;
  if (stretches.empty()) {
    return timeline;
  }
  if (const UtcTime start(stretches.front().span.start.time_since_epoch() + stretches.front().utc_offset);
      start.time_since_epoch() > std::chrono::years(20)) {
    timeline.start = start;
  }
  const auto zeros = zeros_of(stretches);
  std::vector<PlacedStretch> placed;
  placed.reserve(stretches.size());
  for (const Stretch& stretch : stretches) {
    placed.push_back({stretch, zeros.at(stretch.clock_id)});
  }
  std::vector<ChannelChoice> channels = channels_to_draw(stretches, results);
  for (std::size_t index = most_traces; index < channels.size(); ++index) {
    timeline.not_drawn.push_back(channels[index].name());
  }
  channels.resize(std::min(channels.size(), most_traces));
  const std::size_t points = std::clamp(most_points / std::max<std::size_t>(channels.size(), 1),
                                        least_points_per_trace, most_points_per_trace);
  for (ChannelTrace& trace : read_traces(database, placed, channels, points)) {
    const ChannelChoice& channel = trace.channel;
    const bool is_analysed = channel == results.campaign.channel;
    if (trace.readings > 0 && trace.low_w == 0 && trace.high_w == 0 && !is_analysed) {
      timeline.at_zero.push_back(channel.name());
    } else if (trace.readings > 0) {
      timeline.first_is_analysed |= is_analysed;
      timeline.traces.push_back(std::move(trace));
    }
  }
  timeline.phases = place_phases(database, results, zeros);
  return timeline;
}

/// Marks on a meter with several clamps have no channel until one is named, but they do have a timeline.
Results results_or_reason(Database& database, const Campaign& campaign, const SecondLook& look) {
  try {
    return evaluate(database, campaign, look);
  } catch (const InputError& error) {
    if (!look.channel.empty() || !campaign.channel.keys.empty()) {
      throw;
    }
    return {.campaign = campaign, .warnings = {{WarningCode::no_channel, {}, {{"reason", error.what()}}}}};
  }
}

void add_timeline(Database& database, const std::vector<Stretch>& stretches, ResultsWithTimeline& read,
                  std::size_t most_points) {
  read.timeline = read_timeline(database, stretches, read.results, most_points);
  read.results.campaign.simulated |= std::ranges::any_of(read.timeline.traces, &ChannelTrace::simulated);
  if (const auto& traces = read.timeline.traces;
      read.results.campaign.channel.keys.empty() && !traces.empty()) {
    read.results.campaign.channel.info.is_estimated =
        std::ranges::all_of(traces, [](const ChannelTrace& trace) { return trace.provenance().estimated; });
  }
}

}  // namespace

ResultsWithTimeline evaluate_with_timeline(Database& database, const Campaign& campaign,
                                           const SecondLook& look, std::size_t campaigns_on_page) {
  ResultsWithTimeline read;
  database.reading([&] {
    read.results = results_or_reason(database, campaign, look);
    add_timeline(database, stretches_of_campaign(database, campaign.id), read,
                 points_per_page / campaigns_on_page);
  });
  return read;
}

std::optional<ResultsWithTimeline> read_latest_recording(Database& database) {
  std::optional<ResultsWithTimeline> read;
  database.reading([&] {
    if (const std::vector<Stretch> stretches = latest_recordings(database); !stretches.empty()) {
      Campaign& campaign = read.emplace().results.campaign;
      campaign = {
          .kind = CampaignKind::record, .host = stretches.front().host, .status = CampaignStatus::done};
      add_timeline(database, stretches, *read, points_per_page);
      campaign.started = read->timeline.start.value_or(UtcTime{});
    }
  });
  return read;
}

}  // namespace wattbench
