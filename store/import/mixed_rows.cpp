#include "store/import/mixed_rows.hpp"

#include <algorithm>
#include <utility>

#include "core/error.hpp"
#include "core/text.hpp"

namespace wattbench {

void MixedRows::add_row(Instant time) {
  ++rows_;
  tied_rows_ += std::exchange(last_time_, time) == time ? 1 : 0;
}

void MixedRows::add_word(const std::string& column, std::string_view word) {
  Words& words = columns_[column];
  if (words.first.empty()) {
    words.first = words.last = word;
  } else if (word != words.last) {
    ++words.changes;
    words.returns_to_first += word == words.first ? 1 : 0;
    words.last = word;
  }
}

std::optional<std::string> MixedRows::check(const std::string& file_name) const {
  // With two meters, half of the rows have the time of the one before.
  const bool share_times = 3 * tied_rows_ > rows_;
  // A label that changes with the phase does so seldom, and a serial number never comes back.
  const auto cycling = std::ranges::find_if(columns_, [this](const auto& column) {
    return 4 * column.second.changes > 3 * rows_ && column.second.returns_to_first > 1;
  });
  if (cycling == columns_.end() && !share_times) {
    return std::nullopt;
  }
  if (cycling != columns_.end() && share_times) {
    throw InputError(
        "the rows of {} take turns among several meters, which column {} names; give each meter a column or "
        "a file of its own",
        file_name, quote(cycling->first));
  }
  return fmt::format(
      "{} If they are of several meters, those have been averaged as one; give each a column or a file of "
      "its own.",
      share_times ? fmt::format("Many rows of {} have the time of the one before.", file_name)
                  : fmt::format("The rows of {} take turns in column {}.", file_name, quote(cycling->first)));
}

}  // namespace wattbench
