#include "formats/tables/csv_file.hpp"

#include <csv.h>

#include <algorithm>
#include <array>

#include "base/text/quantity.hpp"
#include "base/text/text.hpp"
#include "formats/tables/time_column.hpp"

namespace wattbench {
namespace {

constexpr std::size_t chunk_bytes = 1U << 18U;
constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

constexpr std::size_t longest_row_bytes = 1U << 20U;

/// Wraps libcsv. Exceptions must not pass through it, so rows are collected and handed on afterwards.
class RowParser {
 public:
  explicit RowParser(char delimiter) {
    csv_init(&parser_, CSV_REPALL_NL);
    csv_set_delim(&parser_, static_cast<unsigned char>(delimiter));
    csv_set_space_func(&parser_, [](unsigned char letter) -> int { return letter == ' ' ? 1 : 0; });
  }
  RowParser(const RowParser&) = delete;
  RowParser& operator=(const RowParser&) = delete;
  ~RowParser() { csv_free(&parser_); }

  /// An empty chunk is the end of the file.
  std::vector<CsvRow> feed(std::string_view chunk) {
    unfinished_bytes_ += chunk.size();
    if (chunk.empty()) {
      row_.is_unended = true;
      csv_fini(&parser_, end_cell, end_row, this);
    } else if (csv_parse(&parser_, chunk.data(), chunk.size(), end_cell, end_row, this) != chunk.size()) {
      throw Failure("cannot read a table: {}", csv_strerror(csv_error(&parser_)));
    }
    return std::exchange(rows_, {});
  }

  [[nodiscard]] bool is_overlong() const { return unfinished_bytes_ > longest_row_bytes; }
  [[nodiscard]] const CsvRow& unfinished() const { return row_; }

 private:
  static void end_cell(void* text, std::size_t size, void* self) {
    static_cast<RowParser*>(self)->row_.cells.emplace_back(trim({static_cast<const char*>(text), size}));
  }

  static void end_row(int terminator, void* self) { static_cast<RowParser*>(self)->end_row(terminator); }

  void end_row(int terminator) {
    const bool completes_crlf = terminator == '\n' && last_terminator_ == '\r' && row_.cells.empty();
    std::size_t next_line = row_.line + (completes_crlf ? 0 : 1);
    for (const std::string& cell : row_.cells) {
      next_line += static_cast<std::size_t>(std::ranges::count(cell, '\n'));
    }
    while (!row_.cells.empty() && row_.cells.back().empty()) {
      row_.cells.pop_back();
    }
    if (!row_.cells.empty()) {
      rows_.push_back(std::move(row_));
    }
    row_ = {.line = next_line};
    last_terminator_ = terminator;
    unfinished_bytes_ = 0;
  }

  csv_parser parser_{};
  CsvRow row_{.line = 1};
  std::vector<CsvRow> rows_;
  int last_terminator_ = 0;
  std::size_t unfinished_bytes_ = 0;
};

std::vector<CsvRow> rows_in(const InputFile& input, char delimiter) {
  RowParser parser(delimiter);
  std::vector<CsvRow> rows = parser.feed(input.start());
  if (input.is_all_in_start()) {
    std::ranges::move(parser.feed(""), std::back_inserter(rows));
  }
  return rows;
}

/// Commas come last, because they also turn up inside numbers and titles.
char delimiter_of(const InputFile& input) {
  const auto rows_split = [&](char delimiter) {
    return std::ranges::count_if(rows_in(input, delimiter),
                                 [](const CsvRow& row) { return row.cells.size() > 1; });
  };
  const auto by_commas = rows_split(',');
  for (const char delimiter : {'\t', ';', '|'}) {
    if (2 * rows_split(delimiter) > by_commas) {
      return delimiter;
    }
  }
  return ',';
}

bool is_grouped(std::string_view digits, char separator) {
  const auto groups =
      split(digits.substr(digits.starts_with('-') || digits.starts_with('+') ? 1 : 0), separator);
  return !groups.front().empty() && groups.front().size() <= 3 && !groups.front().starts_with('0') &&
         std::all_of(groups.begin() + 1, groups.end(),
                     [](const std::string& group) { return group.size() == 3; });
}

std::optional<double> number_with(std::string_view text, DecimalMark mark) {
  const char decimal = mark == DecimalMark::point ? '.' : ',';
  const char thousands = mark == DecimalMark::point ? ',' : '.';
  std::string plain(text);
  if (const auto last_group = text.rfind(thousands); last_group != std::string_view::npos) {
    const auto decimals = text.find(decimal);
    if (last_group > decimals || !is_grouped(text.substr(0, decimals), thousands)) {
      return std::nullopt;
    }
    std::erase(plain, thousands);
  }
  std::ranges::replace(plain, decimal, '.');
  return to_number(plain);
}

/// Finds the decimal mark from the numbers that can be read in only one way, or else from the delimiter.
std::optional<DecimalMark> mark_of(const std::vector<CsvRow>& rows, char delimiter) {
  std::ptrdiff_t lead_of_points = 0;
  bool has_points = false;
  bool has_commas = false;
  for (const CsvRow& row : rows) {
    for (const std::string_view cell : row.cells) {
      const std::string_view text = cell.substr(0, cell.find(' '));
      const bool with_point = number_with(text, DecimalMark::point).has_value();
      const bool with_comma = number_with(text, DecimalMark::comma).has_value();
      lead_of_points += (with_point ? 1 : 0) - (with_comma ? 1 : 0);
      has_points |= with_point && text.find('.') != std::string_view::npos;
      has_commas |= with_comma && text.find(',') != std::string_view::npos;
    }
  }
  // A version number in a title does not make thousands of 61,250.
  if (lead_of_points > 0 && delimiter == ';' && has_commas) {
    return std::nullopt;
  }
  if (lead_of_points != 0) {
    return lead_of_points > 0 ? DecimalMark::point : DecimalMark::comma;
  }
  if (delimiter == ';') {
    return has_points ? std::nullopt : std::optional(DecimalMark::comma);
  }
  return has_commas ? std::nullopt : std::optional(DecimalMark::point);
}

/// Finds the order from a day after the twelfth. Dates with points put the day first in every country.
std::optional<DateOrder> date_order_of(const std::vector<CsvRow>& rows) {
  for (const CsvRow& row : rows) {
    for (const std::string& cell : row.cells) {
      if (!looks_like_date_or_clock(cell)) {
        continue;
      }
      const std::string day = cell.substr(0, cell.find_first_of(" ,T"));
      const bool day_first = parse_date(day + " 00:00", DateOrder::day_first).has_value();
      const bool month_first = parse_date(day + " 00:00", DateOrder::month_first).has_value();
      if (day_first != month_first || (day_first && day.find('.') < 3)) {
        return day_first ? DateOrder::day_first : DateOrder::month_first;
      }
    }
  }
  return std::nullopt;
}

}  // namespace

InputFile::InputFile(const std::filesystem::path& path)
    : name_(path.string()), stream_(path, std::ios::binary) {
  fill();
  if (chunk_.starts_with(byte_order_mark)) {
    chunk_.erase(0, byte_order_mark.size());
  }
}

void InputFile::fill() {
  chunk_.resize(chunk_bytes);
  if (!stream_.is_open() || stream_.read(chunk_.data(), std::ssize(chunk_)).bad()) {
    throw InputError("cannot read {}: {}", name_, errno_text());
  }
  chunk_.resize(static_cast<std::size_t>(stream_.gcount()));
}

std::string_view InputFile::next_chunk() {
  if (std::exchange(is_chunk_taken_, true)) {
    fill();
  }
  return chunk_;
}

InputFile::int_type InputFile::underflow() {
  if (next_chunk().empty()) {
    return traits_type::eof();
  }
  setg(chunk_.data(), chunk_.data(), chunk_.data() + chunk_.size());
  return traits_type::to_int_type(chunk_.front());
}

bool is_blank_value(std::string_view text) {
  constexpr std::array<std::string_view, 11> words{"",    "-",    "null",  "nan",         "none",   "na",
                                                   "n/a", "#n/a", "[n/a]", "unavailable", "unknown"};
  return std::ranges::any_of(words, [&](std::string_view word) { return equal_ignoring_case(word, text); });
}

CsvFile::CsvFile(InputFile& input, TableOptions options) : input_(input), options_(std::move(options)) {
  if (input.start().find('\0') != std::string_view::npos) {
    throw InputError("{} is not UTF-8 text; save it as \"CSV UTF-8\"", name());
  }
  delimiter_ = delimiter_of(input);
  first_rows_ = rows_in(input, delimiter_);
  options_.decimal_mark = options_.decimal_mark ? options_.decimal_mark : mark_of(first_rows_, delimiter_);
  options_.date_order = options_.date_order ? options_.date_order : date_order_of(first_rows_);
}

void CsvFile::read_rows(const std::function<void(const CsvRow&)>& visit) {
  RowParser parser(delimiter_);
  while (true) {
    const std::string_view chunk = input_.next_chunk();
    for (const CsvRow& row : parser.feed(chunk)) {
      visit(row);
    }
    if (parser.is_overlong()) {
      refuse(parser.unfinished(),
             "this row is longer than the limit of 1 MiB; is a quotation mark left open?");
    }
    if (chunk.empty()) {
      return;
    }
  }
}

std::optional<double> CsvFile::number(const CsvRow& row, std::string_view text) const {
  if (options_.decimal_mark) {
    return number_with(text, *options_.decimal_mark);
  }
  const auto with_point = number_with(text, DecimalMark::point);
  if (with_point != number_with(text, DecimalMark::comma)) {
    refuse(row,

           "{} could have a decimal mark or a thousands separator; say which mark is the decimal one "
           "with --decimal point or --decimal comma",
           quote(text));
  }
  return with_point;
}

bool CsvFile::is_true(const CsvRow& row, std::string_view text) const {
  return !(is_blank_value(text) || equal_ignoring_case(text, "false") || equal_ignoring_case(text, "no") ||
           number(row, text) == 0);
}

}  // namespace wattbench
