#include "store/slice_reader.hpp"

#include <SQLiteCpp/SQLiteCpp.h>
#include <sqlite3.h>

#include <algorithm>
#include <functional>
#include <span>

namespace wattbench {

/// A statement whose rows go to a function inside SQLite's own loop, which is twice as quick as stepping
/// through them.
class SliceReader::Scan {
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

struct SliceReader::Row {
  std::int64_t frame_id = 0;
  Reading reading;
  std::size_t terms = 0;
};

struct SliceReader::Scans {
  Database& database;
  /// Kept from slice to slice, for its memory.
  std::vector<Row> rows;
  // Frames that are close in time are close in number, so two scans do for what would be a search for each.
  Scan frames{database,
              "SELECT visit(frame_id, reported_ns, simulated) FROM frames WHERE recording_id = ?1 AND "
              "reported_ns BETWEEN ?2 AND ?3"};
  Scan samples{
      database,
      "SELECT visit(frame_id, value) FROM samples WHERE frame_id BETWEEN ?1 AND ?2 AND channel_id = ?3"};
};

SliceReader::SliceReader(Database& database) : scans_(std::make_unique<Scans>(Scans{database, {}})) {}

SliceReader::~SliceReader() = default;

SliceReader::Part SliceReader::read(std::int64_t recording_id, std::vector<ChannelTerm> terms,
                                    TimeSpan span) {
  std::vector<Row>& rows = scans_->rows;
  rows.clear();
  scans_->frames.run(
      {recording_id, span.start.time_since_epoch().count(), span.end.time_since_epoch().count()},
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
  for (ChannelTerm& term : rows.empty() ? std::span<ChannelTerm>{} : terms) {
    auto row = rows.begin();
    scans_->samples.run({rows.front().frame_id, rows.back().frame_id, term.channel_id},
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
  std::vector<Reading> readings;
  readings.reserve(rows.size());
  for (const Row& row : rows) {
    if (row.terms == terms.size()) {
      readings.push_back(row.reading);
    }
  }
  return {std::move(readings), std::move(terms)};
}

}  // namespace wattbench
