#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "formats/tables/csv_file.hpp"
#include "formats/tables/time_column.hpp"

namespace wattbench {

/// The column that holds the time, among the titles of a JSON record or of a tool's log.
std::optional<std::size_t> find_time_title(const std::vector<std::string>& titles);

/// Finds the rows of readings in a log, and the heading that each stands under. The other rows are titles,
/// repeated headings, messages and summaries.
class TableLayout {
 public:
  enum class Role : std::uint8_t { other, first_under_heading, data };

  explicit TableLayout(const CsvFile& file) : file_(file) {}

  /// Takes the rows in order. Throws InputError for a row that may hold readings and cannot be read.
  Role take(const CsvRow& row);
  /// Returns a warning about the rows that were left out, if one is due. Throws InputError if the file had no
  /// row of readings.
  [[nodiscard]] std::optional<std::string> finish() const;

  /// The titles are empty if the table has no heading.
  [[nodiscard]] const CsvRow& titles() const { return titles_; }
  [[nodiscard]] const CsvRow& units() const { return units_; }
  [[nodiscard]] std::size_t width() const { return width_; }
  [[nodiscard]] const TimeColumn& time() const { return time_; }
  [[nodiscard]] bool is_time(std::size_t column) const;
  /// Whether the heading does not name a time, so that the first column is only assumed to hold it.
  [[nodiscard]] bool is_time_assumed() const { return !titles_.cells.empty() && !is_time_named_; }
  /// Whether readings have followed a second heading, as they do when a logger is started again.
  [[nodiscard]] bool has_sessions() const { return has_sessions_; }

  /// Throws the InputError for a table that has no column of times.
  [[noreturn]] void refuse_as_untimed() const;

 private:
  [[nodiscard]] bool is_timed() const { return !file_.options().period; }
  [[nodiscard]] bool is_time_title(const std::string& title) const;
  [[nodiscard]] bool is_key_title(const std::string& title) const;
  [[nodiscard]] bool is_data(const CsvRow& row) const;
  [[nodiscard]] bool is_cut_short(const CsvRow& row) const;
  [[nodiscard]] bool is_new_heading(const CsvRow& row) const;
  [[nodiscard]] bool ends_in_long_note(const CsvRow& row) const;
  void adopt(const CsvRow& heading);
  Role take_data(const CsvRow& row);
  void take_preamble(const CsvRow& row);
  void take_stray(const CsvRow& row);
  void begin_data(const CsvRow& first);
  void check_width(const CsvRow& row) const;
  [[noreturn]] void refuse_stray(const CsvRow& row) const;

  const CsvFile& file_;
  CsvRow titles_;
  CsvRow units_;
  TimeColumn time_{0, std::nullopt};
  bool is_time_named_ = false;
  std::size_t width_ = 0;
  /// No row of readings has come under the latest heading yet.
  bool awaits_data_ = true;
  bool has_data_ = false;
  bool follows_heading_ = false;
  bool has_sessions_ = false;

  /// The rows without readings since the last one with them.
  struct Strays {
    std::size_t count = 0;
    std::optional<CsvRow> first;
    /// The first that would be a damaged row or a changed heading if readings followed it.
    std::optional<CsvRow> suspect;
  } strays_;
  std::size_t skipped_rows_ = 0;
  std::size_t first_skipped_line_ = 0;
};

}  // namespace wattbench
