#include "report/terminal/live_screen.hpp"

#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdio>
#include <string_view>
#include <utility>

#include "base/os/file_descriptor.hpp"
#include "report/terminal/terminal.hpp"

namespace wattbench {
namespace {

/// These switch to the terminal's second screen and hide the cursor, and undo that.
constexpr std::string_view enter_screen = "\x1b[?1049h\x1b[?25l";
constexpr std::string_view leave_screen = "\x1b[?25h\x1b[?1049l";
constexpr std::string_view cursor_home = "\x1b[H";
constexpr std::string_view erase_rest_of_line = "\x1b[K";
constexpr std::string_view erase_rest_of_screen = "\x1b[J";

/// A failure means that the terminal has closed, and SIGHUP then ends the program.
void send_to_screen(std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stdout);
  std::fflush(stdout);
}

}  // namespace

LiveScreen::LiveScreen() { take_keyboard(); }

LiveScreen::~LiveScreen() { leave(); }

std::size_t LiveScreen::rows() { return static_cast<std::size_t>(terminal_rows()); }

void LiveScreen::draw(const std::vector<std::string>& lines) {
  take_keyboard();
  std::string page(std::exchange(is_showing_, true) ? "" : enter_screen);
  page += cursor_home;
  const int columns = terminal_columns() - 1;
  const std::size_t shown = std::min(lines.size(), rows());
  for (std::size_t index = 0; index < shown; ++index) {
    page.append(index == 0 ? "" : "\r\n")
        .append(cut_to_columns(lines[index], columns))
        .append(erase_rest_of_line);
  }
  send_to_screen(page.append(erase_rest_of_screen));
}

bool LiveScreen::wait_until(Instant time, const std::stop_token& stop) {
  const FileDescriptor stopped(eventfd(0, EFD_CLOEXEC));
  const std::stop_callback on_stop(stop, [&] { eventfd_write(stopped.get(), 1); });
  while (!stop.stop_requested() && BootClock::now() < time) {
    std::array<pollfd, 2> events{{{settings_ ? STDIN_FILENO : -1, POLLIN, 0}, {stopped.get(), POLLIN, 0}}};
    const auto timeout = std::chrono::ceil<std::chrono::milliseconds>(time - BootClock::now());
    if (poll(events.data(), events.size(), std::max(0, static_cast<int>(timeout.count()))) > 0 &&
        events[0].revents != 0 && !take_key()) {
      return false;
    }
  }
  return !stop.stop_requested();
}

void LiveScreen::take_keyboard() {
  termios settings{};
  if (settings_ || tcgetpgrp(STDIN_FILENO) != getpgrp() || tcgetattr(STDIN_FILENO, &settings) != 0) {
    return;
  }
  settings_ = settings;
  settings.c_lflag &= ~static_cast<tcflag_t>(ICANON | ECHO);
  settings.c_cc[VMIN] = 1;
  settings.c_cc[VTIME] = 0;
  // These two keys must not take effect until the terminal has been restored.
  settings.c_cc[VSUSP] = settings.c_cc[VQUIT] = _POSIX_VDISABLE;
  tcsetattr(STDIN_FILENO, TCSANOW, &settings);
}

void LiveScreen::leave() {
  if (std::exchange(is_showing_, false)) {
    send_to_screen(leave_screen);
  }
  if (const std::optional<termios> settings = std::exchange(settings_, std::nullopt)) {
    tcsetattr(STDIN_FILENO, TCSANOW, &*settings);
  }
}

bool LiveScreen::take_key() {
  cc_t key = 0;
  if (read(STDIN_FILENO, &key, 1) != 1) {
    return false;
  }
  if (key == _POSIX_VDISABLE) {
    return true;
  }
  if (key == settings_->c_cc[VSUSP]) {
    leave();
    kill(0, SIGTSTP);
    return true;
  }
  return key != 'q' && key != 'Q' && key != settings_->c_cc[VQUIT];
}

}  // namespace wattbench
