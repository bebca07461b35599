#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "base/text/time.hpp"

namespace wattbench {

/// Notices a table whose rows take turns among several meters, which would be averaged as one.
class MixedRows {
 public:
  /// What a column holds that could tell meters apart: names that its heading calls a meter's, other words,
  /// or numbers without a unit.
  enum class Label : std::uint8_t { meter, word, number };

  void add_row(Instant time);
  /// Takes a cell of the latest row that may name its meter.
  void add_label(const std::string& column, std::string_view word, Label label);

  /// Throws an InputError if the rows are mixed.
  void check(const std::string& file_name) const;

 private:
  struct Words {
    Label label = Label::word;
    std::string first;
    std::string last;
    std::size_t changes = 0;
    std::size_t returns_to_first = 0;
  };

  std::map<std::string, Words> columns_;
  std::optional<Instant> last_time_;
  std::size_t rows_ = 0;
  std::size_t tied_rows_ = 0;
};

}  // namespace wattbench
