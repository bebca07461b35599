#include "formats/tables/row_splitter.hpp"

#include <csv.h>

#include <algorithm>
#include <utility>

#include "base/text/error.hpp"
#include "base/text/text.hpp"

namespace wattbench {
namespace {

/// Wraps libcsv. Exceptions must not pass through it, so rows are collected and handed on afterwards.
class DelimitedSplitter final : public RowSplitter {
 public:
  explicit DelimitedSplitter(char delimiter) {
    csv_init(&parser_, CSV_REPALL_NL);
    csv_set_delim(&parser_, static_cast<unsigned char>(delimiter));
    csv_set_space_func(&parser_, [](unsigned char letter) -> int { return letter == ' ' ? 1 : 0; });
  }
  ~DelimitedSplitter() override { csv_free(&parser_); }

  [[nodiscard]] std::size_t unfinished_bytes() const override { return unfinished_bytes_; }

 private:
  void take(std::string_view text) override {
    unfinished_bytes_ += text.size();
    if (csv_parse(&parser_, text.data(), text.size(), on_cell, on_row, this) != text.size()) {
      throw Failure("cannot read a table: {}", csv_strerror(csv_error(&parser_)));
    }
  }

  void cut() override { csv_fini(&parser_, on_cell, on_row, this); }

  static void on_cell(void* text, std::size_t size, void* self) {
    static_cast<DelimitedSplitter*>(self)->cells_.emplace_back(trim({static_cast<const char*>(text), size}));
  }

  static void on_row(int terminator, void* self) {
    static_cast<DelimitedSplitter*>(self)->end_row(terminator);
  }

  /// The terminator of a row that `csv_fini` ends is -1.
  void end_row(int terminator) {
    const bool completes_crlf = terminator == '\n' && last_terminator_ == '\r' && cells_.empty();
    std::size_t lines = completes_crlf || terminator < 0 ? 0 : 1;
    for (const std::string& cell : cells_) {
      lines += static_cast<std::size_t>(std::ranges::count(cell, '\n'));
    }
    add_row({.cells = std::exchange(cells_, {})}, terminator < 0);
    skip_lines(lines);
    last_terminator_ = terminator;
    unfinished_bytes_ = 0;
  }

  csv_parser parser_{};
  std::vector<std::string> cells_;
  int last_terminator_ = 0;
  std::size_t unfinished_bytes_ = 0;
};

class LineSplitter final : public RowSplitter {
 public:
  explicit LineSplitter(LineReader reader) : reader_(std::move(reader)) {}

  [[nodiscard]] std::size_t unfinished_bytes() const override { return text_.size(); }

 private:
  void take(std::string_view text) override {
    for (const char letter : text) {
      if (letter != '\r' && letter != '\n') {
        text_ += letter;
      } else if (letter == '\r' || previous_ != '\r') {
        add_row(reader_(std::exchange(text_, {})), false);
        skip_lines(1);
      }
      previous_ = letter;
    }
  }

  void cut() override { add_row(reader_(std::exchange(text_, {})), true); }

  LineReader reader_;
  std::string text_;
  char previous_ = 0;
};

}  // namespace

std::vector<CsvRow> RowSplitter::feed(std::string_view chunk) {
  if (chunk.empty()) {
    cut();
  }
  for (std::size_t at = 0; at < chunk.size();) {
    const std::size_t first_nul = std::min(chunk.find('\0', at), chunk.size());
    take(chunk.substr(at, first_nul - at));
    at = std::min(chunk.find_first_not_of('\0', first_nul), chunk.size());
    if (at == first_nul) {
      break;
    }
    // A stray NUL inside a line must spoil its cell, because a part of a number would pass for a whole one.
    const bool is_inside_line = first_nul > 0 && at < chunk.size() && chunk[at] != '\r' && chunk[at] != '\n';
    if (is_inside_line && at - first_nul < least_padding_bytes) {
      take("\uFFFD");
    } else {
      cut();
    }
  }
  return std::exchange(rows_, {});
}

void RowSplitter::add_row(TitledCells row, bool is_unended) {
  while (!row.cells.empty() && row.cells.back().empty()) {
    row.cells.pop_back();
  }
  if (row.cells.empty()) {
    return;
  }
  if (!row.titles.empty() && row.titles != titles_) {
    titles_ = row.titles;
    rows_.push_back({.line = line_, .cells = std::move(row.titles), .is_heading = true});
  }
  rows_.push_back({.line = line_, .cells = std::move(row.cells), .is_unended = is_unended});
}

TableSyntax delimited_syntax(char delimiter) {
  return {delimiter, [delimiter] { return std::make_unique<DelimitedSplitter>(delimiter); }};
}

TableSyntax line_syntax(char delimiter, LineReader reader) {
  return {delimiter, [reader = std::move(reader)] { return std::make_unique<LineSplitter>(reader); }};
}

std::vector<std::string_view> words_in_line(std::string_view line) {
  std::vector<std::string_view> words;
  for (line = trim(line); !line.empty(); line = trim(line.substr(words.back().size()))) {
    words.push_back(line.substr(0, line.find_first_of(" \t")));
  }
  return words;
}

}  // namespace wattbench
