#include "report/markup/markup.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <map>

#include "base/text/text.hpp"

namespace wattbench {
namespace {

using boost::algorithm::replace_all;

/// These are written as entities, because not every Markdown dialect honours a backslash before them.
const std::map<char, std::string_view> markdown_entities{
    {'<', "&lt;"}, {'>', "&gt;"}, {'&', "&amp;"}, {'~', "&#126;"}, {'$', "&#36;"}};

/// A bracket or star would belong to the row break before it, and babel makes the quote a command.
const std::map<char, std::string_view> latex_commands{{'\\', R"(\textbackslash{})"},
                                                      {'^', R"(\textasciicircum{})"},
                                                      {'~', R"(\textasciitilde{})"},
                                                      {'<', R"(\textless{})"},
                                                      {'>', R"(\textgreater{})"},
                                                      {'|', R"(\textbar{})"},
                                                      {'`', R"(\textasciigrave{})"},
                                                      {'"', R"(\texttt{\char34})"},
                                                      {'[', "{[}"},
                                                      {']', "{]}"},
                                                      {'*', "{*}"}};

std::string escaped(const std::string& text, std::string_view take_a_backslash,
                    const std::map<char, std::string_view>& replacements) {
  const std::string visible = printable(text);
  std::string safe;
  for (const char letter : trim(visible)) {
    if (const auto found = replacements.find(letter); found != replacements.end()) {
      safe += found->second;
    } else {
      safe += take_a_backslash.find(letter) == std::string_view::npos ? "" : "\\";
      safe += letter;
    }
  }
  return safe;
}

std::string markdown_text(const std::string& text) { return escaped(text, "\\`*_[]|#", markdown_entities); }

std::string latex_number(const std::string& text) {
  std::string number = latex_text(text);
  replace_all(number, "+-", R"($\pm$)");
  replace_all(number, "-", "$-$");
  return number;
}

/// Long text wraps, so that a table stays on the page.
bool wraps(const TableRows& rows, const std::vector<TableColumn>& columns, std::size_t index) {
  constexpr std::size_t longest_unwrapped = 20;
  return !columns[index].is_number &&
         std::ranges::any_of(rows, [&](const auto& row) { return row.at(index).size() > longest_unwrapped; });
}

std::vector<std::string> titles_of(const std::vector<TableColumn>& columns) {
  std::vector<std::string> titles(columns.size());
  std::ranges::transform(columns, titles.begin(), &TableColumn::title);
  return titles;
}

}  // namespace

std::string markdown_paragraph(const std::string& text) {
  std::string safe = markdown_text(text);
  // A paragraph that starts with "- " or "1. " would begin a list.
  const std::size_t mark = safe.find_first_not_of("0123456789");
  if (mark != std::string::npos && safe.find_first_of(mark == 0 ? "+-" : ".)") == mark &&
      safe[mark + 1] == ' ') {
    safe.insert(mark, "\\");
  }
  return safe;
}

std::string markdown_table(const std::string& caption, const std::vector<TableColumn>& columns,
                           const TableRows& rows) {
  const auto line = [](std::vector<std::string> cells) {
    std::ranges::transform(cells, cells.begin(), markdown_text);
    return "| " + join(cells, " | ") + " |\n";
  };
  std::string table = fmt::format("### {}\n\n{}|", markdown_text(caption), line(titles_of(columns)));
  for (const TableColumn& column : columns) {
    table += column.is_number ? "---:|" : "---|";
  }
  table += '\n';
  for (const auto& row : rows) {
    table += line(row);
  }
  return table;
}

std::string latex_text(const std::string& text) {
  std::string safe = escaped(text, "{}$&#_%", latex_commands);
  // The second pass handles a run of three hyphens, which would become a long dash.
  replace_all(safe, "--", "-{}-");
  replace_all(safe, "--", "-{}-");
  return safe;
}

std::string latex_table(const std::string& caption, const std::vector<TableColumn>& columns,
                        const TableRows& rows) {
  std::string layout;
  for (std::size_t index = 0; index < columns.size(); ++index) {
    layout += columns[index].is_number ? 'r' : 'l';
    layout.back() = wraps(rows, columns, index) ? 'p' : layout.back();
  }
  const auto line = [&](std::vector<std::string> cells, bool has_numbers) {
    for (std::size_t index = 0; index < cells.size(); ++index) {
      cells[index] =
          has_numbers && layout[index] == 'r' ? latex_number(cells[index]) : latex_text(cells[index]);
      if (layout[index] == 'p') {
        replace_all(cells[index], "+", R"(+\allowbreak{})");
        cells[index].insert(0, R"(\raggedright )");
      }
    }
    return join(cells, " & ") + " \\tabularnewline\n";
  };
  std::string preamble = layout;
  replace_all(preamble, "p", R"(p{0.2\linewidth})");

  // A float cannot go on to the next page. The box lets a wide one spread into both margins.
  constexpr std::size_t rows_per_table = 25;
  std::string tables;
  for (std::size_t first = 0; first < rows.size(); first += rows_per_table) {
    tables += fmt::format(
        "\\begin{{table}}[htbp]\n\\centering\\footnotesize\\setlength{{\\tabcolsep}}{{3pt}}\n\\caption{{{}{}}"
        "}\n"
        "\\makebox[\\linewidth]{{\\begin{{tabular}}{{{}}}\n\\hline\n{}\\hline\n",
        latex_text(caption), first == 0 ? "" : ", continued", preamble, line(titles_of(columns), false));
    for (std::size_t row = first; row < std::min(rows.size(), first + rows_per_table); ++row) {
      tables += line(rows[row], true);
    }
    tables += "\\hline\n\\end{tabular}}\n\\end{table}\n";
  }
  return tables;
}

}  // namespace wattbench
