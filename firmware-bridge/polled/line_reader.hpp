#pragma once

#include <stop_token>
#include <string>
#include <vector>

#include "base/text/time.hpp"

namespace wattbench {

/// Reads lines from a pipe or a socket, which the caller keeps open.
class LineReader {
 public:
  LineReader(int descriptor, std::size_t longest_line)
      : descriptor_(descriptor), longest_line_(longest_line) {}

  /// Waits for whole lines, and returns those that came together. The result is empty at the deadline and at
  /// the end of the input. A line that is too long is returned as soon as it is one byte past the limit, and
  /// the rest of it is dropped. Throws Stopped if a stop is requested.
  std::vector<std::string> await_lines(Instant deadline, const std::stop_token& stop);

  [[nodiscard]] bool has_ended() const { return has_ended_; }
  /// What has come of a line that has no end yet.
  [[nodiscard]] const std::string& unfinished_line() const { return line_; }

 private:
  void read_into(std::vector<std::string>& lines);

  int descriptor_;
  std::size_t longest_line_;
  std::string line_;
  bool is_dropping_ = false;
  bool has_ended_ = false;
};

}  // namespace wattbench
