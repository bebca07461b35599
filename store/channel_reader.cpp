#include "store/channel_reader.hpp"

#include <sqlite3.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <span>

#include "store/timing_row.hpp"

namespace wattbench {
namespace {

/// A statement whose rows go to a function inside SQLite's own loop, which is twice as quick as stepping
/// through them.
class Scan {
 public:
  using Visit = std::function<void(sqlite3_value** columns)>;

  /// The statement hands its columns to `visit(...)`.
  Scan(Database& database, const char* sql) : handle_(database.sql().getHandle()) {
    const auto step = [](sqlite3_context* /*context*/, int /*count*/, sqlite3_value** values) {
      (*visiting)(values);
    };
    // It is refused while a statement runs, and then it has been made already.
    sqlite3_create_function(handle_, "visit", -1, SQLITE_UTF8 | SQLITE_DIRECTONLY, nullptr, nullptr, step,
                            [](sqlite3_context* /*context*/) {});
    sqlite3_stmt* statement = nullptr;
    check(sqlite3_prepare_v2(handle_, sql, -1, &statement, nullptr));
    statement_.reset(statement);
  }

  void run(std::initializer_list<std::int64_t> parameters, const Visit& visit) {
    int index = 0;
    for (const std::int64_t parameter : parameters) {
      sqlite3_bind_int64(statement_.get(), ++index, parameter);
    }
    visiting = &visit;
    sqlite3_step(statement_.get());
    visiting = nullptr;
    check(sqlite3_reset(statement_.get()));
  }

 private:
  void check(int status) const {
    if (status != SQLITE_OK) {
      throw SQLite::Exception(handle_, status);
    }
  }

  /// Not a bound pointer, whose type SQLite would compare for every row.
  static inline thread_local const Visit* visiting = nullptr;

  sqlite3* handle_;
  std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)> statement_{nullptr, sqlite3_finalize};
};

struct Row {
  std::int64_t frame_id = 0;
  Reading reading;
  std::size_t terms = 0;
};

}  // namespace

struct ChannelReader::Queries {
  Database& database;
  /// Kept from slice to slice, for its memory.
  std::vector<Row> rows;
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
  // Frames that are close in time are close in number, so two scans do for what would be a search for each.
  Scan frames{database,
              "SELECT visit(frame_id, reported_ns, simulated) FROM frames WHERE recording_id = ?1 AND "
              "reported_ns BETWEEN ?2 AND ?3"};
  Scan samples{
      database,
      "SELECT visit(frame_id, value) FROM samples WHERE frame_id BETWEEN ?1 AND ?2 AND channel_id = ?3"};
};

ChannelReader::ChannelReader(Database& database, ChannelChoice channel, const GivenTiming& override)
    : channel_(std::move(channel)),
      override_(override),
      queries_(std::make_unique<Queries>(Queries{database, {}})) {}

ChannelReader::~ChannelReader() = default;

std::optional<MeterTiming> ChannelReader::open(const Phase& phase) {
  std::optional<MeterTiming> longest;
  terms_.clear();
  for (const std::string& key : channel_.keys) {
    Query& row = queries_->channel.with(phase.id, channel_.source, key);
    if (!row.next()) {
      return std::nullopt;
    }
    Term& term = terms_.emplace_back();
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
  return longest;
}

ReadingSlice ChannelReader::reported_in(TimeSpan span) {
  std::vector<Row>& rows = queries_->rows;
  rows.clear();
  queries_->frames.run(
      {recording_id_, span.start.time_since_epoch().count(), span.end.time_since_epoch().count()},
      [&](sqlite3_value** columns) {
        rows.push_back(
            {sqlite3_value_int64(columns[0]),
             {Instant(Nanoseconds(sqlite3_value_int64(columns[1]))), 0, sqlite3_value_int(columns[2]) != 0}});
      });
  const auto sort_by = [&](auto key) {
    if (!std::ranges::is_sorted(rows, {}, key)) {
      std::ranges::stable_sort(rows, {}, key);
    }
  };
  sort_by(&Row::frame_id);
  ReadingSlice slice;
  for (Term& term : rows.empty() ? std::span<Term>{} : terms_) {
    auto row = rows.begin();
    queries_->samples.run({rows.front().frame_id, rows.back().frame_id, term.channel_id},
                          [&](sqlite3_value** columns) {
                            const std::int64_t frame_id = sqlite3_value_int64(columns[0]);
                            while (row->frame_id < frame_id) {
                              ++row;
                            }
                            if (row->frame_id == frame_id) {
                              const double printed = sqlite3_value_double(columns[1]);
                              term.printed_step = decimal_step(printed, term.printed_step);
                              row->reading.value += term.scale(printed);
                              ++row->terms;
                            }
                          });
  }
  sort_by([](const Row& row) { return row.reading.reported; });
  slice.readings.reserve(rows.size());
  for (const Row& row : rows) {
    if (row.terms == terms_.size()) {
      slice.readings.push_back(row.reading);
    }
  }
  for (const Term& term : terms_) {
    slice.resolution_w =
        std::max(slice.resolution_w.value_or(0), term.printed_step * std::abs(term.scale.gain));
  }
  return slice;
}

}  // namespace wattbench
