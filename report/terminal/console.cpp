#include "report/terminal/console.hpp"

#include <unistd.h>

#include <algorithm>
#include <iostream>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "base/text/text.hpp"
#include "report/terminal/terminal.hpp"
#include "report/terminal/views/progress_view.hpp"

namespace wattbench {
namespace {

/// Standard error, whose last lines may be redrawn in place. The cursor rests at the end of those lines.
class Console {
 public:
  void write(const std::string& text) {
    const std::lock_guard lock(mutex_);
    std::cerr << erase_all_but(0) + wrapped_for(STDERR_FILENO, printable(text)) + (text.empty() ? "" : "\n");
  }

  /// Only the lines from the first one that changed are sent, so that a terminal has little to draw.
  void draw(std::vector<std::string> lines) {
    const std::lock_guard lock(mutex_);
    const int columns = terminal_columns(STDERR_FILENO) - 1;
    for (std::string& line : lines) {
      line = cut_to_columns(printable(line), columns);
    }
    const auto same = static_cast<std::size_t>(std::ranges::mismatch(lines, live_).in1 - lines.begin());
    const std::size_t kept = live_.empty() ? 0 : std::min({same, live_.size() - 1, lines.size() - 1});
    std::cerr << erase_all_but(kept) +
                     join({lines.begin() + static_cast<std::ptrdiff_t>(kept), lines.end()}, "\n");
    live_ = std::move(lines);
  }

  bool note_for_log(const Progress& progress) {
    const std::lock_guard lock(mutex_);
    return is_worth_logging(std::exchange(latest_, progress), progress);
  }

 private:
  /// Returns the codes that leave the cursor at the start of the first line that they erased.
  std::string erase_all_but(std::size_t kept) {
    std::string codes;
    for (; live_.size() > kept; live_.pop_back()) {
      codes += codes.empty() ? "\r\x1b[K" : "\x1b[A\x1b[K";
    }
    return codes;
  }

  std::mutex mutex_;
  std::vector<std::string> live_;
  std::optional<Progress> latest_;
};

Console& the_console() {
  static Console console;
  return console;
}

}  // namespace

void say(const std::string& message) { the_console().write(message); }

void show_progress(const Progress& progress) {
  if (!is_live_terminal(STDERR_FILENO)) {
    log_progress(progress);
    return;
  }
  // Lines that scroll away could not be erased.
  const auto room = static_cast<std::size_t>(std::max(0, terminal_rows(STDERR_FILENO) - 2));
  std::vector<std::string> lines = interim_lines(progress.so_far, terminal_columns(STDERR_FILENO) - 1, room);
  lines.push_back(describe(progress));
  the_console().draw(std::move(lines));
}

void log_progress(const Progress& progress) {
  if (the_console().note_for_log(progress)) {
    say(describe_block(progress));
  }
}

void show_live_line(const std::string& text) {
  is_live_terminal(STDERR_FILENO) ? the_console().draw({text}) : say(text);
}

void clear_progress() { say(""); }

}  // namespace wattbench
