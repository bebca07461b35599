#include "base/text/dates.hpp"

#include <regex>

#include "base/text/error.hpp"
#include "base/text/text.hpp"

namespace wattbench {
namespace {

using Parts = std::match_results<std::string_view::const_iterator>;

constexpr std::size_t longest_date = 48;

int number_of(const Parts& parts, std::size_t index) {
  return parts[index].matched ? std::stoi(parts[index]) : 0;
}

std::optional<std::chrono::minutes> zone_of(std::string_view text) {
  static const std::regex pattern(R"(Z|UTC|GMT|([+-])([01]\d):?([0-5]\d)?)", std::regex::icase);
  Parts parts;
  if (!std::regex_match(text.begin(), text.end(), parts, pattern)) {
    return std::nullopt;
  }
  return std::chrono::minutes((parts[1] == "-" ? -1 : 1) * (60 * number_of(parts, 2) + number_of(parts, 3)));
}

std::optional<std::chrono::year_month_day> day_of(const Parts& parts, std::optional<DateOrder> order) {
  const int first = number_of(parts, 1);
  const int second = number_of(parts, 2);
  const int third = number_of(parts, 3);
  if (parts[1].length() == 4 && parts[3].length() <= 2) {
    return std::chrono::year(first) / second / third;
  }
  if (!order || parts[1].length() > 2 || parts[3].length() != 4) {
    return std::nullopt;
  }
  const std::chrono::year year(third);
  return order == DateOrder::day_first ? year / second / first : year / first / second;
}

}  // namespace

std::optional<Dated> parse_date(std::string_view text, std::optional<DateOrder> order) {
  using namespace std::chrono;
  static const std::regex pattern(
      R"((\d{1,4})[-/.](\d\d?)[-/.](\d{1,4})(?:T|,? +)(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d+))?)? ?([AP]M)? ?(.+)?)",
      std::regex::icase);
  Parts parts;
  if (text.size() > longest_date || !std::regex_match(text.begin(), text.end(), parts, pattern)) {
    return std::nullopt;
  }
  const auto date = day_of(parts, order);
  const auto zone = parts[9].matched ? zone_of(parts[9].str()) : 0min;
  int hour = number_of(parts, 4);
  if (!date || !date->ok() || date->year() < 1900y || date->year() > 2095y || !zone ||
      hour > (parts[8].matched ? 12 : 23) || number_of(parts, 5) > 59 || number_of(parts, 6) > 60) {
    return std::nullopt;
  }
  if (parts[8].matched) {
    hour = hour % 12 + (equal_ignoring_case(parts[8].str(), "pm") ? 12 : 0);
  }
  const Nanoseconds fraction(std::stoll((parts[7].str() + "000000000").substr(0, 9)));
  return Dated{sys_days(*date).time_since_epoch() + hours(hour) + minutes(number_of(parts, 5)) +
                   seconds(number_of(parts, 6)) + fraction - *zone,
               parts[9].matched};
}

std::chrono::minutes parse_zone(std::string_view text) {
  if (const auto zone = zone_of(trim(text).substr(0, longest_date))) {
    return *zone;
  }
  throw InputError("{} is not a zone; write its offset from UTC, as in +01:00", quote(text));
}

}  // namespace wattbench
