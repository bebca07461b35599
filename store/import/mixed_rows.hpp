#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "core/time.hpp"

namespace wattbench {

/// Notices a table whose rows take turns among several meters, which would be averaged as one.
class MixedRows {
 public:
  void add_row(Instant time);
  /// A cell of the latest row that may name its meter.
  void add_word(const std::string& column, std::string_view word);

  /// A warning if the rows may be mixed. Throws an InputError if both their times and a column say so.
  [[nodiscard]] std::optional<std::string> check(const std::string& file_name) const;

 private:
  struct Words {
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
