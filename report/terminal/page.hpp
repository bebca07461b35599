#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "report/terminal/table.hpp"

namespace wattbench {

enum class Markup : std::uint8_t { terminal, markdown, latex };

/// A figure to draw for each row of a table, in a terminal.
struct Bars {
  std::string title;
  std::vector<std::optional<double>> values;
};

/// Sentences and tables on standard output. Whatever is in them stays text.
struct Page {
  Markup markup = Markup::terminal;

  /// A leading newline sets it apart, as in Markdown and LaTeX each is anyway.
  void note(const std::string& text) const;
  /// A column with nothing in it is left out.
  void table(const std::string& caption, const std::vector<TableColumn>& columns, const TableRows& rows,
             const Bars& bars = {}) const;
};

/// A note on a terminal's page.
template <typename... Values>
void print_note(fmt::format_string<Values...> text, Values&&... values) {
  Page().note(fmt::format(text, std::forward<Values>(values)...));
}

}  // namespace wattbench
