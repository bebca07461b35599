#include "firmware-bridge/serial/board_control.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include <cstdint>
#include <fstream>
#include "base/os/state_folder.hpp"
#include "base/text/quantity.hpp"

namespace wattbench {
namespace {

using Tenths = std::chrono::duration<std::int64_t, std::deci>;

constexpr int most_requests = 2;
/// The first report after a request may still close the old period.
constexpr int reports_to_judge = 2;
/// A busy host can make a single interval that is shorter than this, and `l` is answered within it.
constexpr Nanoseconds least_sure_interval = 1s;
/// Most boards close their first window after this long. Only its counters are kept.
constexpr Nanoseconds first_report_window = 2s;

/// The setting that most likely lies behind a measured period.
Nanoseconds setting_behind(Nanoseconds measured, const Board& board) {
  return std::chrono::abs(measured - board.stock_period) < board.stock_period / 20
             ? board.stock_period
             : std::max<Nanoseconds>(std::chrono::round<Tenths>(measured), Tenths(1));
}

}  // namespace

PeriodNote::PeriodNote(const std::string& port) {
  // A port has several names, and the next run may use another.
  std::error_code ignored;
  std::string name = std::filesystem::weakly_canonical(port, ignored).string();
  std::ranges::replace(name, '/', '-');
  file_ = state_folder() / ("period" + name);
}

std::optional<PeriodNote::Periods> PeriodNote::read() const {
  std::int64_t original_ns = 0;
  std::int64_t asked_ns = 0;
  std::ifstream(file_) >> original_ns >> asked_ns;
  return original_ns > 0 && asked_ns > 0
             ? std::optional(Periods{Nanoseconds(original_ns), Nanoseconds(asked_ns)})
             : std::nullopt;
}

bool PeriodNote::write(Periods periods) const {
  std::error_code ignored;
  std::filesystem::create_directories(file_.parent_path(), ignored);
  std::ofstream file(file_);
  file << periods.original.count() << ' ' << periods.asked.count() << '\n';
  return file.flush().good();
}

void PeriodNote::remove() const {
  std::error_code ignored;
  std::filesystem::remove(file_, ignored);
}

void BoardControl::hear(Frame& frame, const Board* board, BoardPace& pace) {
  if (board == nullptr || !board->shortest_period || !frame.counter || frame.simulated) {
    if (period_ && board_ == nullptr && frame.node.empty()) {
      advise_(
          "the period option has no effect, because this meter is not known to have a command that sets its "
          "period");
    }
    return;
  }
  if (std::exchange(board_, board) != board) {
    original_.reset();
    wanted_ = std::max(period_.value_or(0s), *board->shortest_period);
    start_again();
  }
  if (previous_ && *frame.counter <= previous_->counter) {
    start_again();
  }
  const Nanoseconds window =
      previous_ ? (frame.arrived - previous_->arrived) / (*frame.counter - previous_->counter)
                : pace.setting().value_or(board->stock_period);
  previous_ = {frame.arrived, *frame.counter};
  ++reports_since_request_;

  if (state_ == State::unasked || state_ == State::listing) {
    begin(pace);
  } else if (pace.verdict() == BoardPace::Verdict::overrun) {
    ask_for_longer(pace);
  } else if (state_ == State::asked && reports_since_request_ >= reports_to_judge) {
    check(pace);
  }
  if (state_ != State::settled) {
    frame.odd_window = frame.counter == 1 ? first_report_window : window;
  }
}

void BoardControl::hear_prose(const Banner& banner, BoardPace& pace) {
  if (banner.board != nullptr && banner.board != board_) {
    start_again();
  } else if (state_ == State::listing && pace.setting()) {
    begin(pace);
  }
}

void BoardControl::start_again() {
  state_ = State::unasked;
  requests_ = 0;
  previous_.reset();
}

void BoardControl::restore() {
  // After the port was lost, another device may be behind it.
  if (original_ && previous_) {
    send_period(*original_);
    if (note_) {
      note_->remove();
    }
  }
}

void BoardControl::begin(BoardPace& pace) {
  const bool has_spacing = pace.is_certain() || pace.spacing() >= least_sure_interval;
  if (!pace.setting() && !has_spacing) {
    if (std::exchange(state_, State::listing) == State::unasked && board_->lists_settings) {
      send_("l\n");
    }
    return;
  }
  const Nanoseconds current = pace.setting() ? *pace.setting() : setting_behind(*pace.spacing(), *board_);
  if (const auto left = note_ && !original_ ? note_->read() : std::nullopt) {
    // A board that has just been reset is at its own period, whatever an earlier run left behind.
    if (previous_->counter > 1 && std::chrono::abs(left->asked - current) < Tenths(1)) {
      original_ = left->original;
    } else {
      note_->remove();
    }
  }
  if (current == wanted_) {
    state_ = State::settled;
    return;
  }
  original_ = original_.value_or(current);
  pace.set_period(current);
  ask(pace);
}

void BoardControl::ask(BoardPace& pace) {
  state_ = State::asked;
  ++requests_;
  reports_since_request_ = 0;
  if (note_ && !note_->write({*original_, wanted_})) {
    advise_(fmt::format("{} cannot be written, so the board keeps its new period if wattbench is killed",
                        note_->file().string()));
  }
  send_period(wanted_);
  pace.set_period(wanted_);
}

void BoardControl::check(BoardPace& pace) {
  if (pace.verdict() == BoardPace::Verdict::unknown && !pace.is_certain()) {
    return;
  }
  const bool is_kept = pace.verdict() == BoardPace::Verdict::kept;
  if (!is_kept && requests_ < most_requests) {
    ask(pace);
    return;
  }
  state_ = State::settled;
  if (is_kept) {
    advise_(fmt::format("this {} now reports every {}{}; its period of {} is restored on exit", board_->name,
                        format_duration(wanted_),
                        period_.value_or(wanted_) < wanted_ ? ", the shortest period that it can keep" : "",
                        format_duration(*original_)));
  } else if (pace.spacing()) {
    advise_(
        fmt::format("this {} was asked to report every {}, but does so every {}; phases are sized to that",
                    board_->name, format_duration(wanted_), format_duration(*pace.spacing())));
  }
}

/// A fifth more than the board's own spacing leaves it time to finish each report.
void BoardControl::ask_for_longer(BoardPace& pace) {
  if (!pace.is_certain()) {
    return;
  }
  const Nanoseconds longer = std::chrono::ceil<Tenths>(*pace.spacing() * 6 / 5);
  if (longer > wanted_) {
    original_ = original_.value_or(wanted_);
    wanted_ = longer;
    requests_ = 0;
    ask(pace);
  } else {
    state_ = State::settled;
  }
}

/// A CR would count as part of the command.
void BoardControl::send_period(Nanoseconds period) {
  send_(fmt::format("{}{:g}\n", board_->period_command, to_seconds(period)));
}

}  // namespace wattbench
