#include "store/import/import.hpp"

#include <algorithm>

#include "store/campaigns.hpp"
#include "store/import/phases_file.hpp"
#include "store/import/readings_file.hpp"
#include "store/phases.hpp"
#include "store/query.hpp"
#include "store/recording_log.hpp"

namespace wattbench {
namespace {

constexpr std::size_t events_per_write = 4096;
/// Enough for a median, and few enough to bound memory.
constexpr int times_for_period = 100'000;
/// Earlier times count from the start of a recording, not from 1970.
constexpr Instant earliest_date{std::chrono::years(20)};

struct StoredFile {
  SourceChannels channels;
  TimeSpan span{end_of_time, dawn_of_time};
  bool lacks_zone = false;
};

StoredFile store_frames(CsvFile& file, RecordingLog& log, const RecordingBegan& began) {
  StoredFile stored{.channels = {began.source, {}}};
  std::vector<RecordingEvent> events{{0, Anchor{}}, {0, began}};
  stored.lacks_zone = read_readings_file(file, {[&](const ChannelTraits& channel) {
                                                  stored.channels.channels.push_back(channel);
                                                  events.push_back({0, channel});
                                                },
                                                [&](Frame frame) {
                                                  stored.span = {std::min(stored.span.start, frame.arrived),
                                                                 std::max(stored.span.end, frame.arrived)};
                                                  events.push_back({0, std::move(frame)});
                                                  if (events.size() >= events_per_write) {
                                                    log.write(events);
                                                    events.clear();
                                                  }
                                                }});
  events.push_back({0, RecordingEnded{stored.span.end}});
  log.write(events);
  // A lone column of numbers can only be the power.
  if (auto& channels = stored.channels.channels; channels.size() == 1 && channels.front().unit.empty()) {
    channels.front().is_main = true;
  }
  return stored;
}

std::optional<Nanoseconds> period_of(Database& database, const std::string& recording_uuid,
                                     const std::string& key) {
  Query times(database, R"(
    SELECT f.reported_ns FROM recordings r CROSS JOIN channels c USING (recording_id)
    CROSS JOIN frames f USING (recording_id) CROSS JOIN samples s USING (frame_id, channel_id)
    WHERE r.uuid = ? AND c.key = ? ORDER BY f.reported_ns LIMIT ?)");
  std::vector<Nanoseconds> intervals;
  std::optional<Instant> previous;
  for (times.with(recording_uuid, key, times_for_period); times.next();) {
    const auto time = times.take<Instant>();
    if (previous && time > previous) {
      intervals.push_back(time - *previous);
    }
    previous = time;
  }
  return intervals.empty() ? std::nullopt : std::optional(typical_interval(std::move(intervals)));
}

/// Returns the chosen channel's period.
Nanoseconds store_timings(Database& database, RecordingLog& log, const std::string& recording_uuid,
                          const StoredFile& stored, const ChannelChoice& chosen, const GivenTiming& given) {
  std::vector<RecordingEvent> events;
  Nanoseconds chosen_period{};
  for (const ChannelTraits& channel : stored.channels.channels) {
    const auto period = period_of(database, recording_uuid, channel.key);
    if (period) {
      events.push_back({0, TimingFound{channel.key, dawn_of_time, timing_for(channel, *period, given)}});
    }
    if (std::ranges::count(chosen.keys, channel.key) > 0) {
      if (!period) {
        throw InputError(
            "channel {} has readings at only one time; is the time in one column, with its seconds?",
            channel.key);
      }
      chosen_period = *period;
    }
  }
  log.write(events);
  return chosen_period;
}

void store_gaps(Database& database, const std::string& recording_uuid, Nanoseconds period) {
  Query(database, R"(
    INSERT INTO recording_gaps SELECT recording_id, previous_ns, reported_ns, 'the file has no readings' FROM (
      SELECT recording_id, reported_ns, lag(reported_ns) OVER (ORDER BY reported_ns) AS previous_ns FROM frames
      WHERE recording_id = (SELECT recording_id FROM recordings WHERE uuid = ?))
    WHERE reported_ns - previous_ns > ?)")
      .run(recording_uuid, silence_limit(period));
}

}  // namespace

void import_files(Database& database, const ImportRequest& request, Campaign& campaign) {
  std::optional<PhasesFile> phases;
  if (request.phases) {
    CsvFile file(*request.phases, request.decimal_mark);
    phases = read_phases_file(file, campaign.baseline);
  }

  // The file's times are a clock of their own, with no offset.
  const ClockName clock{campaign.host, campaign.uuid};
  const RecordingBegan began{new_uuid(), "file:" + request.readings.filename().string(), {}};
  RecordingLog log(database, clock);
  CsvFile file(request.readings, request.decimal_mark);
  const StoredFile stored = store_frames(file, log, began);
  if (phases && phases->lacks_zone != stored.lacks_zone) {
    throw InputError(
        "the times in {} have no zone, so they cannot be lined up with the other file's; add one, as in "
        "+01:00",
        (stored.lacks_zone ? request.readings : *request.phases).string());
  }

  campaign.channel = choose_power_channel({stored.channels}, request.channel);
  store_gaps(database, began.uuid,
             store_timings(database, log, began.uuid, stored, campaign.channel, request.timing));
  if (stored.span.start > earliest_date) {
    campaign.started = UtcTime(stored.span.start.time_since_epoch());
  }
  save_campaign(database, campaign);
  attach_recording(database, campaign.id, began.uuid, stored.span.start);
  detach_recordings(database, campaign.id, stored.span.end);
  for (Phase& phase :
       phases ? phases->phases
              : std::vector<Phase>{{.condition = "all", .span = stored.span, .status = PhaseStatus::done}}) {
    save_phase(database, campaign.id, clock, phase);
  }
}

}  // namespace wattbench
