#include "report/html/words.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>

#include "base/text/text.hpp"

namespace wattbench::report {

std::string list_of(std::vector<std::string> items, std::size_t most) {
  if (const std::size_t count = items.size(); count > most + 1) {
    items.resize(most);
    items.push_back(fmt::format("{} more", count - most));
  }
  if (items.size() < 2) {
    return join(items);
  }
  const std::string last = items.back();
  items.pop_back();
  return join(items) + " and " + last;
}

std::string capitalised(std::string text) {
  if (!text.empty()) {
    text.front() = static_cast<char>(std::toupper(static_cast<unsigned char>(text.front())));
  }
  return text;
}

std::string signed_watts(const WattFormat& format, double watts) {
  const std::string text = format(watts);
  return text.starts_with('-') ? text : "+" + text;
}

Prefixed prefixed(double value, const std::string& unit) {
  Prefixed result{1, unit};
  constexpr std::array bases{"J", "B", "bit", "FLOP", "op"};
  if (std::ranges::count(bases, unit.substr(0, unit.find('/'))) > 0) {
    for (const char* prefix : {"k", "M", "G", "T"}) {
      if (std::abs(value) >= 1000 * result.factor) {
        result = {1000 * result.factor, prefix + unit};
      }
    }
  }
  return result;
}

std::string date_of(UtcTime time) {
  const std::string iso = format_utc(time);
  return fmt::format("{} {} UTC", iso.substr(0, 10), iso.substr(11, 8));
}

}  // namespace wattbench::report
