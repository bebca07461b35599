#include "store/readings/slice_reader.hpp"

#include <algorithm>
#include <span>

#include "store/connection/row_scan.hpp"

namespace wattbench {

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
  RowScan frames{database,
                 "SELECT visit(frame_id, reported_ns, simulated) FROM frames WHERE recording_id = ?1 AND "
                 "reported_ns BETWEEN ?2 AND ?3"};
  RowScan samples{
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
