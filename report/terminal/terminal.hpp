#pragma once

#include <unistd.h>

#include <deque>
#include <string>
#include <vector>

// Fitting text to a terminal, and drawing with block characters. Nothing here has a colour.
namespace wattbench {

/// Whether a line on it can be redrawn.
bool is_live_terminal(int descriptor);

/// 80 for a pipe or a file.
int terminal_columns(int descriptor = STDOUT_FILENO);

int columns_taken(const std::string& text);
std::string cut_to_columns(const std::string& text, int columns);

/// Broken at spaces outside `backticks`. Later lines of an indented text are indented further.
std::vector<std::string> wrap(const std::string& text, int columns);
/// Wrapped for a terminal. In a pipe or a file it stays one line.
std::string wrapped_for(int descriptor, const std::string& text);

/// This share of so many columns, to an eighth of one. A negative share is drawn in minus signs.
std::string bar_of(double share, int columns);

/// A channel's latest values on one line, between the least and the most of them.
class Trace {
 public:
  void add(double value);
  /// "P1 41.2 to 77.9 W ▁▁▂▇█▇", in at most this many columns. It needs a value.
  [[nodiscard]] std::string line(const std::string& channel, const std::string& unit, int columns) const;

 private:
  std::deque<double> values_;
};

}  // namespace wattbench
