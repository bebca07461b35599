#include "base/text/csv_output.hpp"

#include "base/text/quantity.hpp"
#include "base/text/text.hpp"

namespace wattbench {
namespace {

/// Leading blanks do not make a cell safe, because some spreadsheets drop them.
bool looks_like_formula(std::string_view text) {
  return text.find_first_of("\t\r") == 0 || trim(text).find_first_of("=+-@") == 0;
}

}  // namespace

std::string csv_cell(std::string_view text) {
  if (text.empty() || to_number(text)) {
    return std::string(text);
  }
  std::string cell = looks_like_formula(text) ? "\"'" : "\"";
  for (const char letter : text) {
    cell.append(letter == '"' ? 2 : 1, letter);
  }
  return cell + '"';
}

std::string csv_row(const std::vector<std::string>& cells) {
  std::string row;
  for (const std::string& cell : cells) {
    row += &cell == cells.data() ? "" : ",";
    row += csv_cell(cell);
  }
  return row + '\n';
}

}  // namespace wattbench
