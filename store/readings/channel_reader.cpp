#include "store/readings/channel_reader.hpp"

#include <algorithm>
#include <cmath>
#include <future>

#include "store/connection/query.hpp"
#include "store/connection/row_scan.hpp"
#include "store/readings/timeline.hpp"
#include "store/readings/timings.hpp"

namespace wattbench {

/// The prepared statements that read through one connection.
class ChannelReader::Scanner {
 public:
  explicit Scanner(Database& database)
      : timing(database, fmt::format(R"(
          SELECT campaign, recording_id, channel_id, {} FROM (
            SELECT campaign_id AS campaign, recording_id, timing_id FROM phase_timings WHERE phase_id = ? AND source = ? AND key = ?)
          CROSS JOIN timings USING (timing_id) ORDER BY campaign_id IS NULL, timing_id DESC)",
                                     timing_columns)),
        frames_(database, R"(
          SELECT visit(frame_id, reported_ns, simulated) FROM frames WHERE recording_id = ? AND reported_ns BETWEEN ? AND ?)"),
        samples_(database, R"(
          SELECT visit(frame_id, value) FROM samples WHERE frame_id BETWEEN ? AND ? AND channel_id = ?)") {}

  /// Gives the readings in the order reported, including any at the span's ends. Frames that are close in
  /// time are close in id, so a scan of each table replaces a search for each sample.
  std::vector<Reading> read(std::int64_t recording_id, const std::vector<Term>& terms, TimeSpan span) {
    rows_.clear();
    frames_.run({recording_id, span.start.time_since_epoch().count(), span.end.time_since_epoch().count()},
                [&](sqlite3_value** columns) {
                  const Instant reported(Nanoseconds(sqlite3_value_int64(columns[1])));
                  rows_.push_back(
                      {sqlite3_value_int64(columns[0]), {reported, 0, sqlite3_value_int(columns[2]) != 0}});
                });
    sort_by(&Row::frame_id);
    printed_steps.resize(terms.size(), 1);
    for (std::size_t index = 0; index < terms.size() && !rows_.empty(); ++index) {
      add_samples(terms[index], printed_steps[index]);
    }
    sort_by([](const Row& row) { return row.reading.reported; });
    std::vector<Reading> readings;
    readings.reserve(rows_.size());
    for (const Row& row : rows_) {
      if (row.terms == terms.size()) {
        readings.push_back(row.reading);
      }
    }
    return readings;
  }

  /// Finds a channel's recording and timing in a phase.
  Query timing;
  /// For each term, the coarsest decimal step that fits every value read since this was cleared.
  std::vector<double> printed_steps;

 private:
  struct Row {
    std::int64_t frame_id = 0;
    Reading reading;
    std::size_t terms = 0;
  };

  template <typename Key>
  void sort_by(Key key) {
    if (!std::ranges::is_sorted(rows_, {}, key)) {
      std::ranges::stable_sort(rows_, {}, key);
    }
  }

  void add_samples(const Term& term, double& printed_step) {
    auto row = rows_.begin();
    samples_.run({rows_.front().frame_id, rows_.back().frame_id, term.channel_id},
                 [&](sqlite3_value** columns) {
                   const std::int64_t frame_id = sqlite3_value_int64(columns[0]);
                   while (row->frame_id < frame_id) {
                     ++row;
                   }
                   if (row->frame_id == frame_id) {
                     const double printed = sqlite3_value_double(columns[1]);
                     printed_step = decimal_step(printed, printed_step);
                     row->reading.value += term.scale(printed);
                     ++row->terms;
                   }
                 });
  }

  RowScan frames_;
  RowScan samples_;
  /// The rows are a member so that their memory is reused from slice to slice.
  std::vector<Row> rows_;
};

ChannelReader::ChannelReader(Database& database, ChannelChoice channel, const GivenTiming& override)
    : database_(database),
      channel_(std::move(channel)),
      override_(override),
      scanner_(std::make_unique<Scanner>(database)) {}

ChannelReader::~ChannelReader() = default;

std::optional<MeterTiming> ChannelReader::open(const Phase& phase) {
  std::optional<MeterTiming> longest;
  terms_.clear();
  scanner_->printed_steps.clear();
  for (const std::string& key : channel_.keys) {
    Query& row = scanner_->timing.with(phase.id, channel_.source, key);
    if (!row.next()) {
      return std::nullopt;
    }
    Term& term = terms_.emplace_back();
    row.into(campaign_, recording_id_, term.channel_id);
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
  timing_ = longest.value_or(MeterTiming{});
  return longest;
}

ReadingSlice ChannelReader::reported_in(TimeSpan span) {
  ReadingSlice slice;
  for (const Gap& gap :
       timing_.on_change ? load_gaps(database_, campaign_, recording_id_, span) : std::vector<Gap>{}) {
    slice.gaps.push_back({gap.start, gap.end.value_or(end_of_time)});
  }
  // Stepping through rows is nearly all of an analysis, so a long slice gets two cores.
  constexpr std::int64_t least_shared_readings = 8192;
  std::future<std::vector<Reading>> later;
  if (span.length() / least_shared_readings > timing_.period && database_.shares_readings()) {
    if (!second_scanner_) {
      second_scanner_ =
          std::make_unique<Scanner>(second_database_.emplace(database_.file(), Database::Access::read_only));
    }
    second_scanner_->printed_steps.clear();
    const Instant middle = span.start + span.length() / 2;
    later = std::async(std::launch::async, &Scanner::read, second_scanner_.get(), recording_id_, terms_,
                       TimeSpan{middle + 1ns, span.end});
    span.end = middle;
  }
  slice.readings = scanner_->read(recording_id_, terms_, span);
  std::vector<double>& steps = scanner_->printed_steps;
  if (later.valid()) {
    const std::vector<Reading> second_half = later.get();
    slice.readings.insert(slice.readings.end(), second_half.begin(), second_half.end());
    std::ranges::transform(steps, second_scanner_->printed_steps, steps.begin(), std::ranges::min);
  }
  for (std::size_t index = 0; index < terms_.size(); ++index) {
    slice.resolution_w =
        std::max(slice.resolution_w.value_or(0), steps[index] * std::abs(terms_[index].scale.gain));
  }
  return slice;
}

}  // namespace wattbench
