#include "store/readings/channel_reader.hpp"

#include <algorithm>
#include <cmath>
#include <future>

#include "store/readings/timing_row.hpp"

namespace wattbench {

struct ChannelReader::SecondConnection {
  explicit SecondConnection(const std::filesystem::path& file)
      : database(file, Database::Access::read_only) {}

  Database database;
  SliceReader slices{database};
};

struct ChannelReader::Queries {
  Database& database;
  /// The same choice of timing as the `readings` view makes.
  Query channel{database, fmt::format(R"(
    SELECT r.recording_id, c.channel_id, {}
    FROM phase_records p
    CROSS JOIN campaign_recordings l ON l.campaign_id = p.campaign_id
    CROSS JOIN recordings r ON r.recording_id = l.recording_id AND r.clock_id = p.clock_id
    CROSS JOIN channels c ON c.recording_id = r.recording_id
    CROSS JOIN timings t ON t.channel_id = c.channel_id
    WHERE p.phase_id = ?1 AND r.source = ?2 AND c.key = ?3
      AND p.end_ns >= l.from_ns AND p.start_ns <= coalesce(l.until_ns, p.start_ns)
      AND t.from_ns <= p.end_ns AND coalesce(t.campaign_id, p.campaign_id) = p.campaign_id
    ORDER BY t.campaign_id IS NOT NULL DESC, t.timing_id DESC)",
                                      timing_columns)};
  Query gaps{database, R"(
    SELECT start_ns, end_ns FROM recording_gaps
    WHERE recording_id = ?1 AND start_ns <= ?3 AND coalesce(end_ns, ?2) >= ?2 ORDER BY start_ns)"};
};

ChannelReader::ChannelReader(Database& database, ChannelChoice channel, const GivenTiming& override)
    : channel_(std::move(channel)),
      override_(override),
      queries_(std::make_unique<Queries>(Queries{database})),
      slices_(database) {}

ChannelReader::~ChannelReader() = default;

std::optional<MeterTiming> ChannelReader::open(const Phase& phase) {
  std::optional<MeterTiming> longest;
  terms_.clear();
  for (const std::string& key : channel_.keys) {
    Query& row = queries_->channel.with(phase.id, channel_.source, key);
    if (!row.next()) {
      return std::nullopt;
    }
    ChannelTerm& term = terms_.emplace_back();
    row.into(recording_id_, term.channel_id);
    const MeterTiming t = override_.applied_to(take_timing(row));
    row.with();
    term.scale = t.scale;
    // A sum is whole only if its longest window is, and verified only if each part is.
    const bool is_verified = t.scale_verified && (!longest || longest->scale_verified);
    if (!longest || t.window + t.slack > longest->window + longest->slack) {
      longest = t;
    }
    longest->scale_verified = is_verified;
  }
  period_ = longest ? longest->period : 0s;
  needs_gaps_ = longest && longest->on_change;
  return longest;
}

std::vector<TimeSpan> ChannelReader::gaps_in(TimeSpan span) {
  std::vector<TimeSpan> gaps;
  for (Query& rows = queries_->gaps.with(recording_id_, span.start, span.end); rows.next();) {
    const auto start = rows.take<Instant>();
    gaps.push_back({start, rows.take<std::optional<Instant>>().value_or(end_of_time)});
  }
  return gaps;
}

ReadingSlice ChannelReader::reported_in(TimeSpan span) {
  // Stepping through rows is nearly all of an analysis, so a long slice gets two cores. Another connection
  // would not see this one's private changes.
  constexpr std::int64_t least_shared_readings = 8192;
  ReadingSlice slice{.gaps = needs_gaps_ ? gaps_in(span) : std::vector<TimeSpan>{}};
  std::future<SliceReader::Part> later;
  if (span.length() / least_shared_readings > period_ && queries_->database.shares_readings()) {
    if (!second_) {
      second_ = std::make_unique<SecondConnection>(queries_->database.file());
    }
    const Instant middle = span.start + span.length() / 2;
    later = std::async(std::launch::async, &SliceReader::read, &second_->slices, recording_id_, terms_,
                       TimeSpan{middle + 1ns, span.end});
    span.end = middle;
  }
  auto [readings, terms] = slices_.read(recording_id_, terms_, span);
  terms_ = std::move(terms);
  if (later.valid()) {
    const SliceReader::Part rest = later.get();
    readings.insert(readings.end(), rest.readings.begin(), rest.readings.end());
    for (std::size_t index = 0; index < terms_.size(); ++index) {
      terms_[index].printed_step = std::min(terms_[index].printed_step, rest.terms[index].printed_step);
    }
  }
  slice.readings = std::move(readings);
  for (const ChannelTerm& term : terms_) {
    slice.resolution_w =
        std::max(slice.resolution_w.value_or(0), term.printed_step * std::abs(term.scale.gain));
  }
  return slice;
}

}  // namespace wattbench
