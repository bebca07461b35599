#include "report/terminal/console.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <iostream>
#include <mutex>

#include "base/text/quantity.hpp"
#include "base/text/text.hpp"
#include "report/terminal/terminal.hpp"

namespace wattbench {
namespace {

/// Replaces the progress line, if one is showing.
void write_line(const std::string& text, bool is_progress) {
  constexpr std::string_view erase_line = "\r\x1b[K";
  static std::mutex mutex;
  static bool is_progress_showing = false;
  const std::lock_guard lock(mutex);
  const bool redraws = is_progress && is_live_terminal(STDERR_FILENO);
  std::cerr << fmt::format("{}{}{}", is_progress_showing ? erase_line : "",
                           redraws ? cut_to_columns(printable(text), terminal_columns(STDERR_FILENO) - 1)
                                   : wrapped_for(STDERR_FILENO, printable(text)),
                           redraws || text.empty() ? "" : "\n");
  is_progress_showing = redraws;
}

}  // namespace

void say(const std::string& message) { write_line(message, false); }

std::string describe(const Progress& progress) {
  return fmt::format("block {} of {}, phase {} of {}, {} left: {}", progress.block, progress.blocks,
                     progress.phases_done + 1, progress.phases,
                     format_duration(std::chrono::ceil<std::chrono::seconds>(progress.time_left)),
                     progress.condition);
}

void show_progress(const Progress& progress) { write_line(describe(progress), true); }

void show_live_line(const std::string& text) { write_line(text, true); }

void clear_progress() { write_line("", false); }

}  // namespace wattbench
