#include "engine/audit/audit_run.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>

#include "analysis/audit/channel_errors.hpp"
#include "analysis/meter/screening.hpp"
#include "analysis/meter/value_grid.hpp"
#include "base/text/error.hpp"
#include "base/text/text.hpp"
#include "engine/calibration/sensor_match.hpp"
#include "engine/evaluation/channel_notes.hpp"
#include "store/campaigns/campaigns.hpp"
#include "store/campaigns/phases.hpp"
#include "store/readings/readings.hpp"
#include "store/readings/timeline.hpp"

namespace wattbench {
namespace {

/// An audit holds its readings in memory.
constexpr std::size_t most_audited_readings = 10'000'000;
/// A report audits by itself only up to this many readings and channels.
constexpr std::size_t most_readings_unasked = 1'000'000;
constexpr std::size_t most_channels_unasked = 8;
/// A channel with a larger bias, or one that follows less closely, is taken to measure something else.
constexpr double most_bias_of_like_channel = 0.25;
constexpr double least_r_squared_of_like_channel = 0.8;

/// A campaign or a recording, with its clocks laid end to end on one time axis.
struct AuditedData {
  std::optional<Campaign> campaign;
  std::vector<Stretch> stretches;
  std::vector<SourceChannels> seen;
  /// What is added to the times of each clock.
  std::map<std::int64_t, Nanoseconds> shifts;
  std::vector<Phase> phases;

  [[nodiscard]] std::string name() const {
    return campaign ? fmt::format("campaign {}", campaign->id) : "the latest recording";
  }
};

std::map<std::int64_t, Nanoseconds> clock_shifts(const std::vector<Stretch>& stretches) {
  std::map<std::int64_t, TimeSpan> spans;
  for (const Stretch& stretch : stretches) {
    TimeSpan& span = spans.try_emplace(stretch.clock_id, stretch.span).first->second;
    span = {std::min(span.start, stretch.span.start), std::max(span.end, stretch.span.end)};
  }
  std::map<std::int64_t, Nanoseconds> shifts;
  Instant next;
  for (const auto& [clock, span] : spans) {
    shifts[clock] = next - span.start;
    next += span.length() + 24h;
  }
  return shifts;
}

AuditedData data_of_campaign(Database& database, const Campaign& campaign) {
  AuditedData data{campaign, stretches_of_campaign(database, campaign.id),
                   recorded_channels(database, campaign.id)};
  data.shifts = clock_shifts(data.stretches);
  const auto clocks = clocks_of_phases(database, campaign.id);
  for (Phase& phase : load_phases(database, campaign.id)) {
    const auto shift = data.shifts.find(clocks.at(phase.id));
    if (shift != data.shifts.end() && phase.span.length() > 0s) {
      phase.span = {phase.span.start + shift->second, phase.span.end + shift->second};
      data.phases.push_back(std::move(phase));
    }
  }
  std::ranges::stable_sort(data.phases, {}, [](const Phase& phase) { return phase.span.start; });
  return data;
}

AuditedData data_of_recording(Database& database) {
  AuditedData data{.stretches = latest_recordings(database)};
  if (data.stretches.empty()) {
    throw NotFound("{} has no recording; make one with `wattbench record`", database.file().string());
  }
  data.shifts = clock_shifts(data.stretches);
  for (const Stretch& stretch : data.stretches) {
    if (std::ranges::count(data.seen, stretch.source, &SourceChannels::source) == 0) {
      data.seen.push_back({stretch.source, load_recording_channels(database, stretch.recording_id)});
    }
  }
  return data;
}

bool has_only_calibrations(Database& database) {
  return std::ranges::all_of(load_campaigns(database),
                             [](const Campaign& each) { return each.traits().calibrates; });
}

/// The reference may also be named by its source, if that has one main channel.
ChannelChoice find_reference(const AuditedData& data, const std::string& wanted) {
  if (trim(wanted).empty()) {
    throw InputError("name the channel to trust, as in --reference P1");
  }
  const auto source = std::ranges::find(data.seen, trim(wanted), &SourceChannels::source);
  if (source != data.seen.end() && default_channels(*source).size() == 1) {
    return default_channels(*source).front();
  }
  try {
    return choose_power_channel(data.seen, wanted);
  } catch (const InputError& error) {
    constexpr std::string_view other_option = "--channel";
    std::string message = error.what();
    if (const auto found = message.find(other_option); found != std::string::npos) {
      message.replace(found, other_option.size(), "--reference");
    }
    throw InputError("{}", message);
  }
}

std::vector<ChannelChoice> other_power_channels(const AuditedData& data, const ChannelChoice& reference) {
  std::vector<ChannelChoice> channels;
  for (const SourceChannels& source : data.seen) {
    for (const ChannelTraits& channel : source.channels) {
      const bool is_reference =
          source.source == reference.source && std::ranges::count(reference.keys, channel.key) > 0;
      if (!is_reference && (channel.unit == "W" || channel.is_main)) {
        channels.push_back({source.source, {channel.key}, channel.info});
      }
    }
  }
  return channels;
}

std::vector<ChannelChoice> channels_to_audit(const AuditedData& data, const AuditRequest& request,
                                             const ChannelChoice& reference) {
  std::vector<ChannelChoice> channels;
  for (const std::string& wanted : request.channels) {
    const ChannelChoice channel = choose_power_channel(data.seen, wanted);
    if (channel == reference) {
      throw InputError("channel {} is the reference; give --channel another one",
                       full_name(data.seen, channel));
    }
    if (std::ranges::count(channels, channel) == 0) {
      channels.push_back(channel);
    }
  }
  channels = channels.empty() ? other_power_channels(data, reference) : channels;
  if (channels.empty()) {
    throw InputError(
        "{} has no power channel but the reference. Record both meters at once, with a --source for each, or "
        "name a channel whose unit is unknown with --channel",
        data.name());
  }
  return channels;
}

std::size_t count_readings(const AuditedData& data, const std::vector<ChannelChoice>& channels) {
  std::size_t count = 0;
  for (const Stretch& stretch : data.stretches) {
    count += stretch.frames *
             static_cast<std::size_t>(std::ranges::count(channels, stretch.source, &ChannelChoice::source));
  }
  return count;
}

/// Gathers the sound readings of one channel.
struct SeriesCollector {
  AuditedMeter meter;
  ChannelSeries series;

  void add(const Reading& reading, const MeterTiming& timing) {
    meter.has_mixed_scales |= !series.readings.empty() && timing.scale != meter.timing.scale;
    meter.provenance.simulated |= reading.simulated;
    meter.timing = series.timing = timing;
    series.readings.push_back(reading);
  }
};

void collect_stretch(Database& database, const Stretch& stretch, Nanoseconds shift,
                     const std::vector<ChannelChoice>& channels, std::vector<SeriesCollector>& collectors) {
  std::vector<ScreenedStream> screens;
  screens.reserve(collectors.size());
  for (SeriesCollector& collector : collectors) {
    screens.emplace_back([&collector, shift](Reading reading, const MeterTiming& timing, LeftOut reason) {
      if (reason == LeftOut::no) {
        reading.reported += shift;
        collector.add(reading, timing);
      }
    });
    if (collector.meter.channel.source == stretch.source) {
      collector.meter.recording_id = stretch.recording_id;
      std::ranges::transform(stretch.gaps, std::back_inserter(collector.series.breaks),
                             [shift](const Gap& gap) { return gap.start + shift; });
      collector.series.breaks.push_back(stretch.span.end + shift);
    }
  }
  read_stretch(database, stretch, channels,
               [&](std::size_t index, const Reading& reading, const MeterTiming& timing) {
                 screens[index].add(reading, timing);
               });
  std::ranges::for_each(screens, &ScreenedStream::flush);
}

std::vector<SeriesCollector> collect_series(Database& database, const AuditedData& data,
                                            const std::vector<ChannelChoice>& channels) {
  std::vector<SeriesCollector> collectors;
  collectors.reserve(channels.size());
  for (const ChannelChoice& channel : channels) {
    collectors.push_back({{.channel = channel,
                           .name = full_name(data.seen, channel),
                           .covers = coverage_of(data.seen, channel),
                           .provenance = {.estimated = channel.info.is_estimated}}});
  }
  for (const Stretch& stretch : data.stretches) {
    collect_stretch(database, stretch, data.shifts.at(stretch.clock_id), channels, collectors);
  }
  for (SeriesCollector& collector : collectors) {
    std::ranges::stable_sort(collector.series.readings, {}, &Reading::reported);
    std::ranges::sort(collector.series.breaks);
  }
  return collectors;
}

/// A BMC's reading of the whole machine counts as the same part as a wall meter's.
bool are_of_different_parts(const SourceInfo& one, const SourceInfo& other) {
  const auto is_vague = [](const SourceInfo& info) {
    return info.scope == MeterScope::unknown || info.scope == MeterScope::part;
  };
  if (is_vague(one) || is_vague(other) ||
      (!one.is_tied_to_a_processor() && !other.is_tied_to_a_processor())) {
    return false;
  }
  return one.scope != other.scope ||
         (!one.device.empty() && !other.device.empty() && one.device != other.device);
}

/// The first of the channels is the reference.
Audit audit_channels(Database& database, const AuditedData& data,
                     const std::vector<ChannelChoice>& channels) {
  const std::vector<SeriesCollector> collected = collect_series(database, data, channels);
  const SeriesCollector& reference = collected.front();
  if (std::ranges::all_of(reference.series.readings,
                          [](const Reading& reading) { return reading.value == 0; })) {
    throw InputError("the reference {} has no readings other than zero in {}", reference.meter.name,
                     data.name());
  }
  Audit audit{data.campaign, reference.meter};
  for (const auto& [meter, series] : std::span(collected).subspan(1)) {
    const std::optional<double> step_w = find_step_w(series.readings);
    audit.channels.push_back(
        {meter, are_of_different_parts(meter.channel.info, reference.meter.channel.info), step_w,
         compare_with_reference(series, reference.series, data.phases, step_w.value_or(0))});
  }
  return audit;
}

}  // namespace

SettingReaders audit_readers(AuditRequest& request) {
  const auto read_channels = [&](const Setting& list) {
    for (const Setting& channel : list.elements()) {
      request.channels.push_back(channel.text());
    }
  };
  return {{"reference", [&](const Setting& value) { request.reference = value.text(); }},
          {"channels", read_channels}};
}

Audit run_audit(Database& database, std::optional<std::int64_t> campaign, const AuditRequest& request) {
  Audit audit;
  database.reading([&] {
    const bool is_recording = request.wants_recording || (!campaign && has_only_calibrations(database) &&
                                                          !latest_recordings(database).empty());
    const AuditedData data = is_recording ? data_of_recording(database)
                                          : data_of_campaign(database, load_campaign(database, campaign));
    const ChannelChoice reference = find_reference(data, request.reference);
    std::vector<ChannelChoice> channels = channels_to_audit(data, request, reference);
    channels.insert(channels.begin(), reference);
    if (const std::size_t count = count_readings(data, channels); count > most_audited_readings) {
      throw InputError(
          "these channels have {} readings in {}, and an audit takes at most {}; name fewer with --channel, "
          "or "
          "audit a shorter stretch",
          count, data.name(), most_audited_readings);
    }
    audit = audit_channels(database, data, channels);
  });
  return audit;
}

std::optional<Audit> audit_like_channels(Database& database, const Campaign& campaign) {
  if (campaign.channel.keys.empty() || campaign.channel.info.is_estimated) {
    return std::nullopt;
  }
  std::optional<Audit> audit;
  database.reading([&] {
    const std::vector<SourceChannels> seen = recorded_channels(database, campaign.id);
    std::vector<ChannelChoice> channels = other_power_channels({.seen = seen}, campaign.channel);
    // The other channels of a live meter are of other machines, or are the same sensor's.
    std::erase_if(channels, [&](const ChannelChoice& channel) {
      return are_of_different_parts(channel.info, campaign.channel.info) ||
             (channel.source == campaign.channel.source && !campaign.traits().is_imported);
    });
    if (channels.empty() || channels.size() > most_channels_unasked) {
      return;
    }
    channels.insert(channels.begin(), campaign.channel);
    const AuditedData data = data_of_campaign(database, campaign);
    if (count_readings(data, channels) <= most_readings_unasked) {
      audit = audit_channels(database, data, channels);
    }
  });
  if (audit) {
    std::erase_if(audit->channels, [](const ChannelAudit& channel) {
      return !channel.errors || !channel.errors->line ||
             std::abs(channel.errors->bias.value) > most_bias_of_like_channel ||
             channel.errors->r_squared < least_r_squared_of_like_channel;
    });
  }
  return audit && !audit->channels.empty() ? audit : std::nullopt;
}

}  // namespace wattbench
