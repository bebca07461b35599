#pragma once

#include <unistd.h>

#include <deque>
#include <string>
#include <vector>

// Fits text to a terminal, and draws with block characters. No colour is used.
namespace wattbench {

/// Whether the descriptor is a terminal on which a line can be redrawn.
bool is_live_terminal(int descriptor);

/// Returns 80 for a pipe or a file.
int terminal_columns(int descriptor = STDOUT_FILENO);
/// Returns 24 for a pipe or a file.
int terminal_rows(int descriptor = STDOUT_FILENO);

int columns_taken(const std::string& text);
std::string cut_to_columns(const std::string& text, int columns);

/// Breaks a text at spaces outside `backticks`. Later lines of an indented text are indented further.
std::vector<std::string> wrap(const std::string& text, int columns);
/// Wraps a text if the descriptor is a terminal. In a pipe or a file, it stays on one line.
std::string wrapped_for(int descriptor, const std::string& text);

/// Draws a bar over this share of the columns, to an eighth of a column. A negative share is drawn in minus
/// signs.
std::string bar_of(double share, int columns);

/// Draws a channel's latest values on one line, scaled between their minimum and maximum.
class Trace {
 public:
  void add(double value);
  /// Returns a line such as "P1 41.2 to 77.9 W ▁▁▂▇█▇". At least one value must have been added.
  [[nodiscard]] std::string line(const std::string& channel, const std::string& unit, int columns) const;

 private:
  std::deque<double> values_;
};

}  // namespace wattbench
