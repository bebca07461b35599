#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace wattbench {

struct CsvRow {
  std::size_t line = 0;
  /// The cells are trimmed, and the empty ones at the end are dropped.
  std::vector<std::string> cells;
  /// Whether the row has no line ending, because the file's end or NUL padding follows it.
  bool is_unended = false;
  /// Whether the file's syntax says that these are the titles of the rows that follow, as JSON's keys are.
  bool is_heading = false;

  /// A comment starts with #. A spreadsheet's errors, such as #REF!, are not comments.
  [[nodiscard]] bool is_comment() const {
    const std::string_view first = cell(0);
    return first.starts_with('#') && !first.ends_with('!') && !first.ends_with('?') && first != "#N/A";
  }

  [[nodiscard]] std::string_view cell(std::size_t column) const {
    return column < cells.size() ? std::string_view(cells[column]) : std::string_view{};
  }
};

/// The cells of one line or record, with their titles if the syntax gives them.
struct TitledCells {
  std::vector<std::string> titles;
  std::vector<std::string> cells;

  void add(std::string_view title, std::string_view cell) {
    titles.emplace_back(title);
    cells.emplace_back(cell);
  }
};

/// A crash leaves runs of at least this many NUL bytes in a log.
constexpr std::size_t least_padding_bytes = 8;

/// Cuts a stream of text into rows of cells.
class RowSplitter {
 public:
  RowSplitter() = default;
  RowSplitter(const RowSplitter&) = delete;
  RowSplitter& operator=(const RowSplitter&) = delete;
  virtual ~RowSplitter() = default;

  /// Returns the rows that this chunk completes. NUL padding ends a row. So does an empty chunk, which is the
  /// end of the file.
  std::vector<CsvRow> feed(std::string_view chunk);

  /// The line on which the unfinished row starts.
  [[nodiscard]] std::size_t line() const { return line_; }
  [[nodiscard]] virtual std::size_t unfinished_bytes() const = 0;

 protected:
  virtual void take(std::string_view text) = 0;
  /// Ends the unfinished row, if there is one. More text may follow.
  virtual void cut() = 0;

  /// Adds a row at the current line, unless it is empty. A heading goes before it if its titles are new.
  void add_row(TitledCells row, bool is_unended);
  void skip_lines(std::size_t count) { line_ += count; }

 private:
  std::size_t line_ = 1;
  std::vector<std::string> titles_;
  std::vector<CsvRow> rows_;
};

/// How a file writes its rows and cells.
struct TableSyntax {
  /// The character between cells. A space stands for any run of spaces and tabs.
  char delimiter = ',';
  std::function<std::unique_ptr<RowSplitter>()> make_splitter;
};

/// The syntax of CSV, with this delimiter.
TableSyntax delimited_syntax(char delimiter);

/// Takes a line without its ending. It may keep state, because each pass over a file uses a copy of it.
using LineReader = std::function<TitledCells(std::string_view line)>;

/// The syntax of a file that has at most one row on each line.
TableSyntax line_syntax(char delimiter, LineReader reader);

/// Returns the words between spaces and tabs.
std::vector<std::string_view> words_in_line(std::string_view line);

}  // namespace wattbench
