#include <istream>

#include "base/text/error.hpp"
#include "base/text/json.hpp"
#include "base/text/limits.hpp"
#include "formats/logs/phases_file.hpp"

namespace wattbench {
namespace {

constexpr std::string_view record_mark = ":::MLLOG";

std::string text_at(const Json& record, const char* key) {
  return record.contains(key) && record.at(key).is_string() ? record.at(key).get<std::string>() : "";
}

}  // namespace

bool is_mlperf_log(const InputFile& file) { return file.start().find(record_mark) != std::string_view::npos; }

PhasesFile read_mlperf_log(InputFile& file, std::optional<TimeZone> zone) {
  PhasesFile found{.lacks_zone = !zone};
  std::optional<Instant> begin;
  UtcConverter to_utc;
  std::istream stream(&file);
  stream.exceptions(std::ios::badbit);
  std::size_t number = 1;
  for (std::string line; std::getline(stream, line); ++number) {
    const auto mark = line.find(record_mark);
    if (mark == std::string::npos || (line.find("\"power_begin\"") == std::string::npos &&
                                      line.find("\"power_end\"") == std::string::npos)) {
      continue;
    }
    const Json record = Json::parse(line.substr(mark + record_mark.size()), nullptr, false);
    const auto date = parse_date(text_at(record, "value"), DateOrder::month_first);
    if (!date) {
      throw InputError("{} line {}: this mark has no time such as 02-23-2022 03:00:50.360", file.name(),
                       number);
    }
    const Instant time = to_utc.convert(*date, zone);
    if (text_at(record, "key") == "power_begin" && !begin) {
      begin = time;
    } else if (text_at(record, "key") == "power_end" && begin && time > begin &&
               found.phases.size() < limits::phases_per_campaign) {
      found.phases.push_back({.condition = {"run"},
                              .span = {*std::exchange(begin, std::nullopt), time},
                              .status = PhaseStatus::done});
    } else {
      throw InputError("{} line {}: each power_begin must be followed by a later power_end", file.name(),
                       number);
    }
  }
  if (begin || found.phases.empty()) {
    throw InputError(
        "{} has no {}; {}", file.name(), begin ? "power_end" : "power_begin",
        begin ? "the run did not finish" : "give the mlperf_log_detail.txt of a run with power measurement");
  }
  return found;
}

}  // namespace wattbench
