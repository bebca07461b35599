#include <fmt/core.h>

#include "base/text/text.hpp"
#include "formats/tables/heading.hpp"
#include "formats/tools/tool_logs.hpp"

namespace wattbench {
namespace {

constexpr std::string_view powermetrics_mark = "*** Sampled system activity (";

/// A sample starts with its date, as in "Fri Nov 10 12:37:08 2023 +0100". Lines such as "CPU Power: 420 mW"
/// follow.
class PowermetricsReader {
 public:
  TitledCells operator()(std::string_view line) {
    line = trim(line);
    if (line.starts_with(powermetrics_mark)) {
      line.remove_prefix(powermetrics_mark.size());
      const std::string_view date = line.substr(0, line.find(')'));
      const std::vector<std::string_view> words = words_in_line(date);
      time_ = words.size() == 6
                  ? fmt::format("{} {} {} {} {}", words[2], words[1], words[4], words[3], words[5])
                  : std::string(date);
      return {};
    }
    const std::size_t colon = line.rfind(": ");
    if (time_.empty() || colon == std::string_view::npos) {
      return {};
    }
    const std::string_view value = trim(line.substr(colon + 1));
    if (split_cell(value).unit.value_or(ColumnUnit{}).stored != "W") {
      return {};
    }
    return {{"time", "sensor", "value"}, {time_, std::string(line.substr(0, colon)), std::string(value)}};
  }

 private:
  std::string time_;
};

}  // namespace

std::optional<TableSyntax> powermetrics_syntax(std::string_view start) {
  return start.find(powermetrics_mark) == std::string_view::npos
             ? std::nullopt
             : std::optional(line_syntax(',', PowermetricsReader()));
}

}  // namespace wattbench
