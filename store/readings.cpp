#include "store/readings.hpp"

#include <algorithm>
#include <cmath>

#include "core/json.hpp"
#include "store/query.hpp"

namespace wattbench {

std::vector<SourceChannels> load_channels(Database& database, std::int64_t campaign) {
  Query rows(database, R"(
    SELECT source, key, unit, is_main, covers, caveat, least_w, part_of
    FROM campaign_recordings JOIN recordings USING (recording_id) JOIN channels USING (recording_id)
    WHERE campaign_id = ? GROUP BY source, key ORDER BY min(recording_id), min(channel_id))");
  std::vector<SourceChannels> sources;
  for (rows.with(campaign); rows.next();) {
    const auto url = rows.take<std::string>();
    auto source = std::ranges::find(sources, url, &SourceChannels::source);
    if (source == sources.end()) {
      source = sources.insert(source, {url, {}});
    }
    ChannelTraits& channel = source->channels.emplace_back();
    rows.into(channel.key, channel.unit, channel.is_main, channel.covers, channel.caveat, channel.least_w);
    channel.part_of = Json::parse(rows.take<std::string>());
  }
  return sources;
}

std::vector<double> first_values(Database& database, std::int64_t campaign, const std::string& source,
                                 const std::string& key) {
  Query rows(database, R"(
    SELECT s.value FROM campaign_recordings l CROSS JOIN recordings r USING (recording_id)
    CROSS JOIN channels c USING (recording_id) CROSS JOIN frames f USING (recording_id)
    CROSS JOIN samples s USING (frame_id, channel_id)
    WHERE l.campaign_id = ? AND r.source = ? AND c.key = ? AND f.reported_ns BETWEEN l.from_ns AND coalesce(l.until_ns, ?)
    LIMIT 200)");
  std::vector<double> values;
  for (rows.with(campaign, source, key, end_of_time); rows.next();) {
    values.push_back(rows.take<double>());
  }
  return values;
}

struct ChannelReader::Queries {
  Database& database;
  /// The same choice of timing as the `readings` view makes.
  Query channel{database, R"(
    SELECT r.recording_id, c.channel_id, period_ns, window_ns, lag_ns, slack_ns, origin, on_change, accuracy,
      scale_verified, gain, zero_offset
    FROM phase_records p
    CROSS JOIN campaign_recordings l ON l.campaign_id = p.campaign_id
    CROSS JOIN recordings r ON r.recording_id = l.recording_id AND r.clock_id = p.clock_id
    CROSS JOIN channels c ON c.recording_id = r.recording_id
    CROSS JOIN timings t ON t.channel_id = c.channel_id
    WHERE p.phase_id = ?1 AND r.source = ?2 AND c.key = ?3
      AND p.end_ns >= l.from_ns AND p.start_ns <= coalesce(l.until_ns, p.start_ns)
      AND t.from_ns <= p.end_ns AND coalesce(t.campaign_id, p.campaign_id) = p.campaign_id
    ORDER BY t.campaign_id IS NOT NULL DESC, t.timing_id DESC)"};
  Query values{database, R"(
    SELECT f.frame_id, f.reported_ns, s.value, f.simulated FROM frames f CROSS JOIN samples s USING (frame_id)
    WHERE f.recording_id = ? AND s.channel_id = ? AND f.reported_ns BETWEEN ? AND ? ORDER BY f.reported_ns)"};
  Query addend{database, "SELECT value FROM samples WHERE frame_id = ? AND channel_id = ?"};
};

ChannelReader::ChannelReader(Database& database, ChannelChoice channel, const GivenTiming& override)
    : channel_(std::move(channel)),
      override_(override),
      queries_(std::make_unique<Queries>(Queries{database})) {}

ChannelReader::~ChannelReader() = default;

PhaseReadings ChannelReader::around(const Phase& phase) {
  struct Term {
    std::int64_t channel_id = 0;
    Scale scale;
    double printed_step = 1;

    double take(double printed) {
      printed_step = decimal_step(printed, printed_step);
      return scale(printed);
    }
  };
  PhaseReadings found;
  std::int64_t recording_id = 0;
  std::vector<Term> terms;
  for (const std::string& key : channel_.keys) {
    Query& row = queries_->channel.with(phase.id, channel_.source, key);
    if (!row.next()) {
      return {};
    }
    Term& term = terms.emplace_back();
    MeterTiming t;
    row.into(recording_id, term.channel_id, t.period, t.window, t.lag, t.slack, t.origin, t.on_change,
             t.accuracy, t.scale_verified, t.scale.gain, t.scale.zero_offset);
    term.scale = t.scale;
    // A sum is whole only if its longest window is.
    if (t.window + t.slack >= found.timing.window + found.timing.slack) {
      found.timing = t;
    }
  }
  found.timing = override_.applied_to(found.timing);

  Query& rows =
      queries_->values.with(recording_id, terms.front().channel_id,
                            phase.span.start - found.timing.lookback(), phase.span.end + found.timing.lag);
  while (rows.next()) {
    const auto frame_id = rows.take<std::int64_t>();
    Reading reading;
    rows.into(reading.reported, reading.value, reading.simulated);
    reading.value = terms.front().take(reading.value);
    const bool is_complete = std::all_of(terms.begin() + 1, terms.end(), [&](Term& term) {
      const auto value = queries_->addend.with(frame_id, term.channel_id).only<double>();
      reading.value += term.take(value.value_or(0));
      return value.has_value();
    });
    if (is_complete) {
      found.readings.push_back(reading);
    }
  }
  for (const Term& term : terms) {
    found.resolution_w =
        std::max(found.resolution_w.value_or(0), term.printed_step * std::abs(term.scale.gain));
  }
  return found;
}

std::vector<std::vector<CountedArrival>> load_counted_arrivals(Database& database, std::int64_t campaign) {
  Query stretches(database,
                  "SELECT recording_id, from_ns, until_ns FROM campaign_recordings WHERE campaign_id = ?");
  Query frames(database, R"(
    SELECT frame_id, counter, arrived_ns FROM frames
    WHERE recording_id = ? AND reported_ns BETWEEN ? AND ? AND counter IS NOT NULL ORDER BY frame_id)");
  std::vector<std::vector<CountedArrival>> all;
  for (stretches.with(campaign); stretches.next();) {
    const auto recording_id = stretches.take<std::int64_t>();
    const auto from = stretches.take<Instant>();
    auto& arrivals = all.emplace_back();
    for (frames.with(recording_id, from, stretches.take<std::optional<Instant>>().value_or(end_of_time));
         frames.next();) {
      CountedArrival& arrival = arrivals.emplace_back();
      frames.into(arrival.frame_id, arrival.counter, arrival.arrived);
    }
  }
  return all;
}

void save_delays(Database& database, std::span<const FrameDelay> delays) {
  Query update(database, "UPDATE frames SET delay_ns = ? WHERE frame_id = ?");
  for (const FrameDelay& delay : delays) {
    update.run(delay.delay, delay.frame_id);
  }
}

}  // namespace wattbench
