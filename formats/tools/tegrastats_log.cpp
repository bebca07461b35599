#include <fmt/core.h>

#include <algorithm>

#include "base/text/quantity.hpp"
#include "formats/tools/tool_logs.hpp"

namespace wattbench {
namespace {

/// A rail is printed as "4000mW/3900mW", or by older releases as "4000/3900". Both are in milliwatts, and
/// the second number is the mean since tegrastats started.
std::optional<std::string> rail_power_in(std::string_view word) {
  const std::size_t slash = word.find('/');
  if (slash == std::string_view::npos || word.find_first_not_of("0123456789/mW") != std::string_view::npos) {
    return std::nullopt;
  }
  return fmt::format("{}mW", word.substr(0, std::min(slash, word.find('m'))));
}

/// A temperature is printed as "GPU@35.5C". A sensor that is switched off reads -256.
void add_tegrastats_temperature(std::string_view word, TitledCells& row) {
  const std::size_t at = word.find('@');
  if (at != std::string_view::npos && word.ends_with('C') &&
      to_number(word.substr(at + 1, word.size() - at - 2)) > -256) {
    row.add(fmt::format("{} temperature", word.substr(0, at)), word.substr(at + 1));
  }
}

TitledCells read_tegrastats_line(std::string_view line) {
  const std::vector<std::string_view> words = words_in_line(line);
  const auto memory = std::ranges::find(words, "RAM");
  TitledCells row;
  if (memory == words.end() || memory + 1 == words.end() || !memory[1].ends_with("MB") ||
      memory[1].find('/') == std::string_view::npos) {
    return row;
  }
  if (memory != words.begin()) {
    const std::string_view stamp(words.front().begin(), memory[-1].end());
    const bool has_brackets = stamp.starts_with('[') && stamp.ends_with(']');
    row.add("time", has_brackets ? stamp.substr(1, stamp.size() - 2) : stamp);
  }
  for (auto word = memory + 1; word != words.end(); ++word) {
    if (const auto power = rail_power_in(*word)) {
      row.add(word[-1], *power);
    } else {
      add_tegrastats_temperature(*word, row);
    }
  }
  return row;
}

}  // namespace

std::optional<TableSyntax> tegrastats_syntax(std::string_view start) {
  if (start.find("RAM ") == std::string_view::npos || start.find(" CPU [") == std::string_view::npos) {
    return std::nullopt;
  }
  const TableSyntax syntax = line_syntax(',', read_tegrastats_line);
  return syntax.make_splitter()->feed(start).empty() ? std::nullopt : std::optional(syntax);
}

}  // namespace wattbench
