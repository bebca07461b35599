#pragma once

#include <termios.h>

#include <cstddef>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "base/text/time.hpp"

namespace wattbench {

/// Takes over the terminal on standard output for a page that is redrawn in place. The terminal gets its
/// contents and settings back when this is destroyed, and while Ctrl-Z has suspended the program.
class LiveScreen {
 public:
  LiveScreen();
  LiveScreen(const LiveScreen&) = delete;
  LiveScreen& operator=(const LiveScreen&) = delete;
  ~LiveScreen();

  [[nodiscard]] static std::size_t rows();

  /// Cuts the lines to the window. They must hold no control characters.
  void draw(const std::vector<std::string>& lines);

  /// Returns false as soon as the user presses q, or a stop is requested.
  bool wait_until(Instant time, const std::stop_token& stop);

 private:
  void take_keyboard();
  void leave();
  /// Returns false if the key asks to quit.
  bool take_key();

  /// The settings to restore. There are none while the keyboard belongs to another job.
  std::optional<termios> settings_;
  bool is_showing_ = false;
};

}  // namespace wattbench
