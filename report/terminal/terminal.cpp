#include "report/terminal/terminal.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cmath>
#include <cstdlib>
#include <cwchar>

#include "base/text/text.hpp"

namespace wattbench {
namespace {

struct Start {
  std::size_t bytes = 0;
  int columns = 0;
};

/// Returns the longest prefix of the text that fits.
Start start_within(const std::string& text, int most_columns) {
  Start start;
  while (start.bytes < text.size()) {
    std::mbstate_t state{};
    wchar_t letter = L'?';
    const std::size_t left = text.size() - start.bytes;
    // NOLINTNEXTLINE(concurrency-mt-unsafe): only without a state of its own
    const std::size_t bytes = std::mbrtowc(&letter, &text[start.bytes], left, &state);
    const int columns = std::abs(wcwidth(letter));
    if (columns > most_columns - start.columns) {
      break;
    }
    start = {start.bytes + (bytes == 0 || bytes > left ? 1 : bytes), start.columns + columns};
  }
  return start;
}

}  // namespace

bool is_live_terminal(int descriptor) {
  const char* kind = std::getenv("TERM");  // NOLINT(concurrency-mt-unsafe): nothing sets it
  return isatty(descriptor) != 0 && (kind == nullptr || std::string_view(kind) != "dumb");
}

int terminal_columns(int descriptor) {
  winsize size{};
  return ioctl(descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

int terminal_rows(int descriptor) {
  winsize size{};
  return ioctl(descriptor, TIOCGWINSZ, &size) == 0 && size.ws_row > 0 ? size.ws_row : 24;
}

int columns_taken(const std::string& text) { return start_within(text, INT_MAX).columns; }

std::string cut_to_columns(const std::string& text, int columns) {
  return columns_taken(text) <= columns ? text : text.substr(0, start_within(text, columns - 1).bytes) + "…";
}

std::vector<std::string> wrap(const std::string& text, int columns) {
  const std::size_t indent = std::min(text.find_first_not_of(' '), text.size());
  std::vector<std::string> lines{text.substr(0, indent)};
  for (std::size_t start = indent, end = indent; start < text.size(); start = end) {
    // A word brings the spaces before it.
    const std::size_t first = std::min(text.find_first_not_of(' ', start), text.size());
    const std::size_t closing = text[first] == '`' ? text.find('`', first + 1) : std::string::npos;
    end = std::min(text.find(' ', closing == std::string::npos ? first : closing), text.size());
    const std::string longer = lines.back() + text.substr(start, end - start);
    if (start == indent || columns_taken(longer) <= columns) {
      lines.back() = longer;
    } else {
      lines.push_back(std::string(2 * indent, ' ') + text.substr(first, end - first));
    }
  }
  return lines;
}

std::string wrapped_for(int descriptor, const std::string& text) {
  return isatty(descriptor) != 0 ? join(wrap(text, terminal_columns(descriptor)), "\n") : text;
}

std::string bar_of(double share, int columns) {
  constexpr std::array ends{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
  const auto eighths = static_cast<std::size_t>(std::lround(std::abs(share) * columns * 8));
  std::string bar;
  if (share < 0) {
    return bar.append((eighths + 4) / 8, '-');
  }
  for (std::size_t whole = 0; whole < eighths / 8; ++whole) {
    bar += "█";
  }
  return bar + ends.at(eighths % 8);
}

void Trace::add(double value) {
  constexpr std::size_t most_values = 200;
  if (values_.size() == most_values) {
    values_.pop_front();
  }
  values_.push_back(value);
}

std::string Trace::line(const std::string& channel, const std::string& unit, int columns) const {
  constexpr std::array levels{"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  // A fixed room for the range keeps the trace from jumping sideways.
  constexpr int range_columns = 20;
  const std::string name = cut_to_columns(channel, columns / 4);
  const auto shown =
      std::clamp<std::ptrdiff_t>(columns - columns_taken(name) - range_columns - 2, 1, std::ssize(values_));
  const std::vector latest(values_.end() - shown, values_.end());
  const auto [least, most] = std::ranges::minmax(latest);
  std::string line =
      fmt::format("{} {:<{}} ", name, fmt::format("{:.4g} to {:.4g} {}", least, most, unit), range_columns);
  for (const double value : latest) {
    const double share = std::isnormal(most - least) ? (value - least) / (most - least) : 0;
    line += levels.at(static_cast<std::size_t>(std::lround(share * (levels.size() - 1))));
  }
  return cut_to_columns(line, columns);
}

}  // namespace wattbench
