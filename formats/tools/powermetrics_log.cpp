#include <fmt/core.h>

#include <cmath>

#include "base/text/dates.hpp"
#include "base/text/quantity.hpp"
#include "base/text/text.hpp"
#include "formats/tables/heading.hpp"
#include "formats/tools/tool_logs.hpp"

namespace wattbench {
namespace {

constexpr std::string_view powermetrics_mark = "*** Sampled system activity (";

/// A sample starts with "(Fri Nov 10 12:37:08 2023 +0100) (105.93ms elapsed)". Lines such as "CPU Power: 420
/// mW" follow.
class PowermetricsReader {
 public:
  TitledCells operator()(std::string_view line) {
    line = trim(line);
    if (line.starts_with(powermetrics_mark)) {
      start_sample(line.substr(powermetrics_mark.size()));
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
  /// The date has only whole seconds, so the elapsed times are summed for as long as they agree with it.
  void start_sample(std::string_view text) {
    constexpr double most_drift_s = 1.5;
    time_ = text.substr(0, text.find(')'));
    const std::vector<std::string_view> words = words_in_line(time_);
    const auto date =
        words.size() == 6
            ? parse_date(fmt::format("{} {} {} {} {}", words[2], words[1], words[4], words[3], words[5]))
            : std::nullopt;
    if (!date || !date->zone) {
      return;
    }
    const double date_s = to_seconds(date->since_epoch - date->zone->offset);
    const std::string_view elapsed = text.substr(text.rfind('(') + 1);
    time_s_ += to_number(elapsed.substr(0, elapsed.find("ms"))).value_or(HUGE_VAL) / 1000;
    time_s_ = std::abs(time_s_ - date_s) <= most_drift_s ? time_s_ : date_s;
    time_ = fmt::format("{:.6f}", time_s_);
  }

  double time_s_ = 0;
  /// The sample's time in Unix seconds or, if its date cannot be read, that date.
  std::string time_;
};

}  // namespace

std::optional<TableSyntax> powermetrics_syntax(std::string_view start) {
  return start.find(powermetrics_mark) == std::string_view::npos
             ? std::nullopt
             : std::optional(line_syntax(',', PowermetricsReader()));
}

}  // namespace wattbench
