#include "formats/tables/csv_file.hpp"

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

/// Text may have NUL bytes where a crash or a serial line put them, but not all through it.
void check_is_text(const InputFile& input) {
  constexpr std::string_view line_ends = "\r\n";
  const std::string_view start = input.start();
  for (std::size_t at = start.find('\0'); at != std::string_view::npos; at = start.find('\0', at)) {
    const std::size_t first = std::exchange(at, start.find_first_not_of('\0', at));
    if (at != std::string_view::npos && at - first < least_padding_bytes &&
        line_ends.find(start[at]) == std::string_view::npos) {
      throw InputError(
          "{} is not UTF-8 text: it holds NUL bytes, as UTF-16, a workbook or an archive does; save it as "
          "\"CSV UTF-8\"",
          input.name());
    }
  }
}

/// Commas come last, because they also turn up inside numbers and titles.
char delimiter_of(const InputFile& input) {
  const auto rows_split = [&](char delimiter) {
    return std::ranges::count_if(first_rows_of(input, delimited_syntax(delimiter)),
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

/// Reads a number whose thousands are separated by apostrophes or by any kind of space.
std::optional<double> spaced_number_with(std::string_view text, char decimal) {
  std::string plain(text);
  for (const std::string_view separator : {"\u00A0", "\u202F", "\u2009", "\u2019", " "}) {
    for (auto at = plain.find(separator); at != std::string::npos; at = plain.find(separator, at)) {
      plain.replace(at, separator.size(), 1, '\'');
    }
  }
  const auto decimals = plain.find(decimal);
  if (plain.rfind('\'') >= decimals || plain.find(decimal == '.' ? ',' : '.') != std::string::npos ||
      !is_grouped(std::string_view(plain).substr(0, decimals), '\'')) {
    return std::nullopt;
  }
  std::erase(plain, '\'');
  std::ranges::replace(plain, decimal, '.');
  return to_number(plain);
}

std::optional<double> number_with(std::string_view text, DecimalMark mark) {
  const char decimal = mark == DecimalMark::point ? '.' : ',';
  const char thousands = mark == DecimalMark::point ? ',' : '.';
  if (text.find_first_of("0123456789") > 2) {
    return std::nullopt;
  }
  text = trim(text);
  if (text.find_first_of(" '\xC2\xE2") != std::string_view::npos) {
    return spaced_number_with(text, decimal);
  }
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
      const std::string tidy = tidy_time(cell);
      const std::string day = tidy.substr(0, tidy.find_first_of(" ,T"));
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
  constexpr std::array<std::string_view, 21> words{
      "",          "-",       "--",      "---",         "?",       "null",    "nan",
      "-nan",      "none",    "nil",     "na",          "n/a",     "#n/a",    "[n/a]",
      "undefined", "missing", "no data", "unavailable", "unknown", "offline", "[not supported]"};
  return std::ranges::any_of(words, [&](std::string_view word) { return equal_ignoring_case(word, text); });
}

bool could_be_number(std::string_view text) {
  if (text.find_first_of("0123456789") > 2) {
    return false;
  }
  const std::string_view digits = split_cell(text).number;
  return number_with(digits, DecimalMark::point) || number_with(digits, DecimalMark::comma);
}

bool is_whole_number(std::string_view text) {
  return !text.empty() && text.find_first_not_of("+-0123456789") == std::string_view::npos;
}

std::string advice_on_decimal_mark(std::string_view text) {
  return fmt::format(
      "{} could have a decimal mark or a thousands separator; say which mark is the decimal one with "
      "--decimal point or --decimal comma",
      quote(text));
}

std::vector<CsvRow> first_rows_of(const InputFile& input, const TableSyntax& syntax) {
  check_is_text(input);
  const auto splitter = syntax.make_splitter();
  std::vector<CsvRow> rows = splitter->feed(input.start());
  if (input.is_all_in_start()) {
    std::ranges::move(splitter->feed(""), std::back_inserter(rows));
  }
  return rows;
}

CsvFile::CsvFile(InputFile& input, TableOptions options)
    : CsvFile(input, std::move(options), delimited_syntax(delimiter_of(input))) {}

CsvFile::CsvFile(InputFile& input, TableOptions options, TableSyntax syntax)
    : input_(input),
      options_(std::move(options)),
      syntax_(std::move(syntax)),
      first_rows_(first_rows_of(input, syntax_)) {
  options_.decimal_mark = options_.decimal_mark ? options_.decimal_mark : mark_of(first_rows_, delimiter());
  options_.date_order = options_.date_order ? options_.date_order : date_order_of(first_rows_);
}

void CsvFile::read_rows(const std::function<void(const CsvRow&)>& visit) {
  const auto splitter = syntax_.make_splitter();
  while (true) {
    const std::string_view chunk = input_.next_chunk();
    for (const CsvRow& row : splitter->feed(chunk)) {
      visit(row);
    }
    if (splitter->unfinished_bytes() > longest_row_bytes) {
      refuse({.line = splitter->line()},
             "this row is longer than the limit of 1 MiB; is a quotation mark left open?");
    }
    if (chunk.empty()) {
      return;
    }
  }
}

std::optional<double> CsvFile::number(const CsvRow& row, std::string_view text) const {
  if (is_ambiguous(text)) {
    refuse(row, advice_on_decimal_mark(text));
  }
  return number_with(text, options_.decimal_mark.value_or(DecimalMark::point));
}

bool CsvFile::is_ambiguous(std::string_view text) const {
  return !options_.decimal_mark &&
         number_with(text, DecimalMark::point) != number_with(text, DecimalMark::comma);
}

bool CsvFile::is_true(const CsvRow& row, std::string_view text) const {
  return !(is_blank_value(text) || equal_ignoring_case(text, "false") || equal_ignoring_case(text, "no") ||
           number(row, text) == 0);
}

}  // namespace wattbench
