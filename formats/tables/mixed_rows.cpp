#include "formats/tables/mixed_rows.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/text/text.hpp"
#include "formats/tables/heading.hpp"

namespace wattbench {
namespace {

/// A flag may change in every row, and still names no sensor.
bool is_flag_word(std::string_view word) {
  constexpr std::array<std::string_view, 6> flags{"yes", "no", "true", "false", "on", "off"};
  return std::ranges::any_of(flags, [&](std::string_view flag) { return equal_ignoring_case(flag, word); });
}

}  // namespace

void MixedRows::add_label(const std::string& column, std::string_view word, Label label) {
  if (word.empty() || is_flag_word(word)) {
    return;
  }
  Words& words = columns_[column];
  words.label = label;
  if (words.first.empty()) {
    words.first = words.last = word;
  } else if (word != words.last) {
    ++words.changes;
    words.row_of_last_change = rows_;
    words.returns_to_first += word == words.first ? 1 : 0;
    words.last = word;
  }
}

void MixedRows::add_row(std::optional<Instant> time) {
  ++rows_;
  tied_rows_ += time && std::exchange(last_time_, time) == time ? 1 : 0;
}

bool MixedRows::tell_sensors_apart(const Words& words) const {
  // A label that changes with the phase does so seldom, and a serial number never comes back.
  const bool recurs = words.returns_to_first > 1;
  const bool takes_turns = recurs && 4 * words.changes > 3 * rows_;
  const bool is_sorted_by_it = has_restarted_ && words.changes > 0 && 2 * words.changes <= rows_;
  // With two sensors, half of the rows have the time of the one before.
  const bool share_times = 3 * tied_rows_ > rows_;
  switch (words.label) {
    case Label::sensor:
      return words.changes > 0;
    case Label::meter:
      return recurs || is_sorted_by_it || (share_times && words.returns_to_first > 0);
    case Label::index:
      return takes_turns || is_sorted_by_it;
    case Label::word:
      return takes_turns || (is_sorted_by_it && words.row_of_last_change == rows_);
    case Label::number:
      return takes_turns && share_times;
  }
  return false;
}

std::optional<std::string> MixedRows::sensor_column() const {
  std::optional<std::string> best;
  for (const auto& [column, words] : columns_) {
    if (tell_sensors_apart(words) && (!best || words.label < columns_.at(*best).label)) {
      best = column;
    }
  }
  return best;
}

MixedRows::Label label_of_title(std::string_view title) {
  constexpr std::array<std::string_view, 4> sensors{"entity", "sensor", "metric", "field"};
  constexpr std::array<std::string_view, 14> meters{"id",   "index",  "meter",    "device", "node",
                                                    "gpu",  "outlet", "channel",  "feed",   "socket",
                                                    "port", "host",   "instance", "machine"};
  const Heading heading = parse_heading(title);
  const auto is_title = [&](std::string_view noun) {
    const std::string stem(noun);
    return !heading.unit &&
           (heading.stem == stem || heading.stem == stem + "id" || heading.stem == stem + "name");
  };
  if (std::ranges::any_of(sensors, is_title)) {
    return MixedRows::Label::sensor;
  }
  return std::ranges::any_of(meters, is_title) ? MixedRows::Label::meter : MixedRows::Label::word;
}

}  // namespace wattbench
