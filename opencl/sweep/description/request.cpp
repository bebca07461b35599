#include "opencl/sweep/description/request.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "base/text/quantity.hpp"

namespace wattbench::sweep {
namespace {

/// The largest size that fits in a kernel's `uint` and in a 32-bit size_t.
constexpr double most_items = 0x1p32 - 1;
constexpr std::int64_t most_cores = 4096;

std::uint64_t parse_size(std::string_view text) {
  text = trim(text);
  double size = 0;
  try {
    size = to_number(text) ? *to_number(text) : parse_bytes(std::string(text) + "B");
  } catch (const InputError&) {
    size = 0;
  }
  // A tied zero is most likely the tail of 1,024.
  if (size < 1 || size > most_items || std::abs(size - std::round(size)) > 1e-6 || text.starts_with('0')) {
    throw InputError(
        "{} is not a whole number from 1 to 4294967295; write it without separators, as in 1024, 4Ki or 1M, "
        "or a range as in 64..1Mi",
        quote(text));
  }
  return static_cast<std::uint64_t>(std::round(size));
}

/// FIRST..LAST doubles at each step, and FIRST..LAST:FACTOR multiplies by the factor. Both include LAST.
std::vector<std::uint64_t> parse_range(std::string_view text) {
  const std::size_t dots = text.find("..");
  if (dots == std::string_view::npos) {
    return {parse_size(text)};
  }
  const std::string_view rest = text.substr(dots + 2);
  const std::size_t colon = rest.find(':');
  const std::uint64_t first = parse_size(text.substr(0, dots));
  const std::uint64_t last = parse_size(rest.substr(0, colon));
  const auto factor = static_cast<std::uint64_t>(
      colon == std::string_view::npos ? 2 : parse_integer(rest.substr(colon + 1), 2, 1 << 20));
  if (last < first) {
    throw InputError("the range {} runs backwards", quote(text));
  }
  std::vector<std::uint64_t> sizes;
  for (std::uint64_t size = first; size < last; size *= factor) {
    sizes.push_back(size);
  }
  sizes.push_back(last);
  return sizes;
}

std::vector<std::uint64_t> sizes_in(const Setting& setting, bool allows_automatic) {
  std::set<std::uint64_t> sizes;
  for (const Setting& value : list_in(setting)) {
    if (allows_automatic && equal_ignoring_case(value.text(), "auto")) {
      sizes.insert(automatic_local);
    } else {
      const std::vector<std::uint64_t> range = value.as(parse_range);
      sizes.insert(range.begin(), range.end());
    }
  }
  return {sizes.begin(), sizes.end()};
}

}  // namespace

std::string CoreChoice::text() const {
  if (unit == CoreUnit::thread) {
    return std::to_string(count);
  }
  const std::string name = names_of(unit).at(static_cast<std::size_t>(unit));
  return count == 1 ? name : fmt::format("{}:{}", name, count);
}

std::vector<Setting> list_in(const Setting& setting) {
  std::vector<Setting> values;
  for (const Setting& element : setting.elements()) {
    for (const std::string& text : split(element.text(), ',')) {
      values.emplace_back(element).scalar = text;
    }
  }
  if (values.empty()) {
    setting.refuse("give at least one value");
  }
  return values;
}

std::vector<std::uint64_t> global_sizes_in(const Setting& setting) { return sizes_in(setting, false); }

std::vector<std::uint64_t> local_sizes_in(const Setting& setting) { return sizes_in(setting, true); }

CoreChoice parse_cores(std::string_view text) {
  const auto count_in = [](std::string_view number) {
    return static_cast<unsigned>(parse_integer(number, 1, most_cores));
  };
  if (to_number(text)) {
    return {CoreUnit::thread, count_in(text)};
  }
  const std::size_t colon = text.find(':');
  CoreChoice choice;
  try {
    choice.unit = parse_word<CoreUnit>(text.substr(0, colon));
  } catch (const InputError& error) {
    throw InputError("{}, and not a number of cores", error.what());
  }
  if (colon != std::string_view::npos && choice.unit == CoreUnit::all) {
    throw InputError("all takes no number");
  }
  choice.count = colon == std::string_view::npos ? 1 : count_in(text.substr(colon + 1));
  return choice;
}

std::vector<CoreChoice> core_choices_in(const Setting& setting) {
  std::vector<CoreChoice> choices;
  const auto add = [&](Setting value, const std::string& text) {
    value.scalar = text;
    if (const CoreChoice choice = value.as(parse_cores); std::ranges::count(choices, choice) == 0) {
      choices.push_back(choice);
    }
  };
  for (const Setting& value : list_in(setting)) {
    if (value.text().find("..") == std::string::npos) {
      add(value, value.text());
      continue;
    }
    for (const std::uint64_t count : value.as(parse_range)) {
      add(value, std::to_string(count));
    }
  }
  return choices;
}

}  // namespace wattbench::sweep
