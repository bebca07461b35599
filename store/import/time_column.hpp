#pragma once

#include <optional>

#include "core/time.hpp"
#include "store/import/csv_file.hpp"
#include "store/import/heading.hpp"

namespace wattbench {

/// Times as numbers (seconds, unless the heading or their size says otherwise) or in ISO 8601.
class TimeColumn {
 public:
  TimeColumn(std::size_t index, std::optional<ColumnUnit> unit);

  [[nodiscard]] std::size_t index() const { return index_; }
  /// Whether the cell is meant as a time, even one that `read` refuses.
  [[nodiscard]] bool holds_time(const CsvFile& file, const CsvRow& row) const;
  Instant read(const CsvFile& file, const CsvRow& row);
  /// Dates without a zone were read as UTC, so they line up only with others like them.
  [[nodiscard]] bool lacks_zone() const { return lacks_zone_.value_or(false); }

 private:
  std::size_t index_;
  bool has_other_unit_;
  std::optional<double> seconds_per_unit_;
  std::optional<bool> lacks_zone_;
};

}  // namespace wattbench
