#include "formats/tables/mixed_rows.hpp"

#include <algorithm>
#include <utility>

#include "base/text/error.hpp"
#include "base/text/text.hpp"

namespace wattbench {

void MixedRows::add_row(Instant time) {
  ++rows_;
  tied_rows_ += std::exchange(last_time_, time) == time ? 1 : 0;
}

void MixedRows::add_label(const std::string& column, std::string_view word, Label label) {
  Words& words = columns_[column];
  words.label = label;
  if (words.first.empty()) {
    words.first = words.last = word;
  } else if (word != words.last && !word.empty()) {
    ++words.changes;
    words.returns_to_first += word == words.first ? 1 : 0;
    words.last = word;
  }
}

void MixedRows::check(const std::string& file_name) const {
  // With two meters, half of the rows have the time of the one before.
  const bool share_times = 3 * tied_rows_ > rows_;
  for (const auto& [column, words] : columns_) {
    // A label that changes with the phase does so seldom, and a serial number never comes back.
    const bool changes_often = 4 * words.changes > 3 * rows_;
    if (words.returns_to_first > 1 &&
        (words.label == Label::meter || (changes_often && (words.label == Label::word || share_times)))) {
      throw InputError(
          "the rows of {} take turns among several meters, which column {} names; give each meter a column "
          "or a file of its own, or delete that column if they are all of one meter",
          file_name, quote(column));
    }
  }
}

}  // namespace wattbench
