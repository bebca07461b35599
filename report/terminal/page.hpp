#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "report/terminal/table.hpp"

namespace wattbench {

enum class Markup : std::uint8_t { terminal, markdown, latex };

/// A value for each row of a table, which a terminal shows as a bar.
struct Bars {
  std::string title;
  std::vector<std::optional<double>> values;
};

/// Prints sentences and tables on standard output, with their text escaped for the markup.
struct Page {
  Markup markup = Markup::terminal;

  /// In a terminal, a leading newline sets the note apart. In Markdown and LaTeX, every note is a paragraph.
  void note(const std::string& text) const;
  /// A column with nothing in it is left out.
  void table(const std::string& caption, const std::vector<TableColumn>& columns, const TableRows& rows,
             const Bars& bars = {}) const;
};

/// Prints a note for a terminal.
template <typename... Values>
void print_note(fmt::format_string<Values...> text, Values&&... values) {
  Page().note(fmt::format(text, std::forward<Values>(values)...));
}

}  // namespace wattbench
