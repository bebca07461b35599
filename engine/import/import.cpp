#include "engine/import/import.hpp"

#include <algorithm>
#include <istream>

#include "base/text/error.hpp"
#include "base/text/quantity.hpp"
#include "base/text/text.hpp"
#include "domain/campaign/condition.hpp"
#include "domain/campaign/enum_names.hpp"
#include "engine/import/spacing.hpp"
#include "engine/import/zone_check.hpp"
#include "firmware-bridge/decoders/serial/capture.hpp"
#include "formats/logs/phases_file.hpp"
#include "formats/logs/readings_file.hpp"
#include "formats/tables/energy_counter.hpp"
#include "store/campaigns/campaigns.hpp"
#include "store/campaigns/phases.hpp"
#include "store/readings/imported_readings.hpp"
#include "store/readings/timings.hpp"

namespace wattbench {
namespace {

/// Earlier times count from the start of a recording, not from 1970.
constexpr Instant earliest_date{std::chrono::years(20)};

PhasesFile read_phases(const ImportRequest& request, const std::string& baseline) {
  InputFile input(*request.phases);
  TableOptions options = request.table;
  options.zone = request.phases_zone ? request.phases_zone : options.zone;
  if (is_mlperf_log(input)) {
    return read_mlperf_log(input, options.zone);
  }
  CsvFile file(input, options);
  return read_phases_file(file, baseline);
}

ReadingsSummary read_readings(const ImportRequest& request, const ReadingsVisitor& visitor) {
  InputFile input(request.readings);
  if (request.decoding || request.period || looks_like_capture(input.start())) {
    std::istream stream(&input);
    stream.exceptions(std::ios::badbit);
    return read_capture(
        stream,
        {request.decoding.value_or(""), request.period, request.table.zone, request.phases.has_value()},
        visitor);
  }
  CsvFile file(input, request.table);
  if (is_ptdaemon_file(file)) {
    return read_ptdaemon_file(file, visitor);
  }
  return is_nvidia_smi_file(file) ? read_nvidia_smi_file(file, visitor) : read_readings_file(file, visitor);
}

/// A column may be named in any letter case, and without the unit in its brackets.
std::vector<std::string> keys_in_file(const std::string& wanted, const SourceChannels& file) {
  if (file.find(wanted) != nullptr) {
    return {wanted};
  }
  std::vector<std::string> keys = split(wanted, '+');
  for (std::string& key : keys) {
    const auto fits = [typed = folded(key)](const ChannelTraits& channel) {
      return folded(channel.key) == typed ||
             folded(trim(channel.key.substr(0, channel.key.find_last_of("([")))) == typed;
    };
    if (file.find(key) == nullptr && std::ranges::count_if(file.channels, fits) == 1) {
      key = std::ranges::find_if(file.channels, fits)->key;
    }
  }
  return keys;
}

/// A column of energy is turned into watts if the user names it, or if the file has no column of watts.
ChannelChoice choose_column(Database& database, StoredReadings& stored, const std::string& wanted) {
  const SourceChannels file = stored.channels;
  std::vector<std::string> keys = keys_in_file(wanted, file);
  const bool has_watts = std::ranges::count(file.channels, "W", &ChannelTraits::unit) > 0;
  for (const ChannelTraits& channel : file.channels) {
    if (holds_energy(channel) && (!has_watts || std::ranges::count(keys, channel.key) > 0)) {
      const std::string watts_key = channel.key + " as watts";
      if (file.find(watts_key) == nullptr) {
        store_derived_watts(database, stored, watts_key, [&](const DerivedValueSink& sink) {
          derive_watts(channel, stored_series(database, stored, channel.key), sink);
        });
      }
      std::ranges::replace(keys, channel.key, watts_key);
    }
  }
  ChannelChoice choice = choose_power_channel({stored.channels}, join(keys, "+"));
  for (const std::string& key : choice.keys) {
    if (stored.channels.find(key)->unit.empty() && only_rises(stored_series(database, stored, key))) {
      throw InputError(
          "column {} only rises, like an energy counter, and the file does not give its unit; add (J), (Wh), "
          "(kWh) or (W) to its heading",
          quote(key));
    }
  }
  return choice;
}

std::map<std::string, MeterTiming> timings_of(Database& database, const StoredReadings& stored,
                                              const ChannelChoice& chosen, const GivenTiming& given) {
  std::map<std::string, MeterTiming> timings;
  for (const ChannelTraits& channel : stored.channels.channels) {
    if (const auto timing =
            implied_timing(stored_series(database, stored, channel.key), stored.summary, channel)) {
      timings[channel.key] = given.applied_to(*timing);
    } else if (std::ranges::count(chosen.keys, channel.key) > 0) {
      throw InputError(
          "channel {} has readings at only one time; is the time in one column, with its seconds?",
          channel.key);
    }
  }
  return timings;
}

void check_zones(Database& database, const ImportRequest& request, const StoredReadings& stored,
                 const PhasesFile& given, const std::string& key) {
  if (given.lacks_zone != stored.summary.lacks_zone) {
    throw InputError(
        "the times in {} have no zone, so they cannot be lined up with the other file's; give it, as in "
        "--zone Europe/London or --zone +01:00",
        (stored.summary.lacks_zone ? request.readings : *request.phases).string());
  }
  if (const auto offset =
          given.lacks_zone ? offset_of_phases(stored_series(database, stored, key), stored.span, given.phases)
                           : std::nullopt) {
    const std::chrono::minutes size = std::chrono::abs(*offset);
    throw InputError(
        "neither file gives a time zone, and the phases fit the readings only if their clock is {0} {1}; if "
        "it is, add --zone +00:00 --phases-zone {2}{3:02}:{4:02}, and if the clocks agree, add --zone +00:00 "
        "alone",
        format_duration(size), *offset > 0min ? "ahead" : "behind", *offset > 0min ? '+' : '-', size / 1h,
        (size % 1h).count());
  }
}

/// The phase starts with the first reading's window. A counter's first row has none: it only starts the
/// count.
Phase whole_file_phase(const StoredReadings& stored, const MeterTiming& timing) {
  const Instant start = timing.origin == TimingOrigin::counter ? stored.span.start - timing.lag
                                                               : timing.window_of(stored.span.start).start;
  return {.condition = {std::string(whole_file_condition)},
          .span = {start, stored.span.end},
          .status = PhaseStatus::done};
}

/// The UUID is the same for every import that would give the same results.
std::string uuid_of(const Campaign& campaign, const StoredReadings& stored, const std::vector<Phase>& phases,
                    const MeterTiming& timing) {
  std::string description =
      fmt::format("{}\n{}\n{} {} {} {} {} {}\n", campaign.channel.name(), campaign.baseline,
                  campaign.margin.share, campaign.margin.least_w, timing.window.count(), timing.lag.count(),
                  name_of(timing.origin), timing.accuracy.value_or(0));
  description += campaign.supply_curve;
  // In a log of changes, a row without a value ends the value before it.
  for (const Instant row : timing.on_change ? stored.summary.empty_rows : std::vector<Instant>{}) {
    description += fmt::format("{}\n", row.time_since_epoch().count());
  }
  for (const Phase& phase : phases) {
    description += fmt::format("{} {} {} {}\n", phase.span.start.time_since_epoch().count(),
                               phase.span.end.time_since_epoch().count(),
                               phase.block ? std::to_string(*phase.block) : "", phase.condition.name);
  }
  return derived_uuid(stored.recording_uuid, description);
}

}  // namespace

ImportOutcome import_files(Database& database, const ImportRequest& request, Campaign& campaign) {
  const auto given = request.phases ? std::optional(read_phases(request, campaign.baseline)) : std::nullopt;
  StoredReadings stored =
      store_readings(database, campaign.host, "file:" + request.readings.filename().string(),
                     [&](const ReadingsVisitor& visitor) { return read_readings(request, visitor); });
  if (request.reports_on_change) {
    stored.summary.reports_on_change = request.reports_on_change;
  }
  campaign.channel = choose_column(database, stored, request.channel);
  if (given) {
    check_zones(database, request, stored, *given, campaign.channel.keys.front());
  }
  const auto timings = timings_of(database, stored, campaign.channel, request.timing);
  const MeterTiming& timing = timings.at(campaign.channel.keys.front());
  std::vector<Phase> phases = given ? given->phases : std::vector{whole_file_phase(stored, timing)};

  campaign.uuid = uuid_of(campaign, stored, phases, timing);
  if (const auto earlier = find_imported_campaign(database, campaign.uuid)) {
    campaign = load_campaign(database, earlier);
    return ImportOutcome::known;
  }
  if (stored.span.start > earliest_date) {
    campaign.started = UtcTime(stored.span.start.time_since_epoch());
  }
  save_campaign(database, campaign);
  attach_recording(database, campaign.id, stored.recording_uuid, stored.span.start);
  for (const auto& [key, channel_timing] : timings) {
    set_campaign_timing(database, campaign.id, campaign.channel.source, key, channel_timing);
  }
  for (Phase& phase : phases) {
    save_phase(database, campaign.id, stored.clock, phase);
  }
  if (!request.timing.window && !request.timing.lag) {
    fit_timing_from_phases(database, campaign, phases);
  }
  detach_recordings(database, campaign.id, stored.span.end);
  if (std::ranges::any_of(campaign.channel.keys,
                          [&](const std::string& key) { return stored.channels.find(key)->unit.empty(); })) {
    add_warning(database, campaign.id, {WarningCode::unit_assumed});
  }
  for (const std::string& warning : stored.summary.warnings) {
    add_warning(database, campaign.id, text_warning(WarningCode::file_caveat, warning));
  }
  save_imported_gaps(
      database, campaign.id,
      timing.on_change
          ? unavailable_spans(stored_series(database, stored, std::nullopt), stored.summary.empty_rows,
                              stored.span.end + timing.longest_silence())
          : silent_spans(stored_series(database, stored, campaign.channel.keys.front()), timing),
      timing.on_change ? "the file says that there was no value" : "the file has no readings");
  return stored.is_new ? ImportOutcome::new_readings : ImportOutcome::new_analysis;
}

}  // namespace wattbench
