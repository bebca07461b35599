#include "firmware-bridge/serial/board_control.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/quantity.hpp"

namespace wattbench {
namespace {

constexpr int most_requests = 2;
/// The first report after a request may still close the old period.
constexpr int reports_to_judge = 2;

/// A period ends on a mains cycle, by an imprecise clock, and its line may wait for the radio.
bool is_near(Nanoseconds measured, Nanoseconds period) {
  return std::chrono::abs(measured - period) <= std::max<Nanoseconds>(period / 4, 80ms);
}

/// The setting that most likely lies behind a measured period.
Nanoseconds setting_behind(Nanoseconds measured, const Board& board) {
  using Tenths = std::chrono::duration<std::int64_t, std::deci>;
  return std::chrono::abs(measured - board.stock_period) < board.stock_period / 20
             ? board.stock_period
             : std::chrono::round<Tenths>(measured);
}

}  // namespace

void BoardControl::hear(Frame& frame, const Board* board, std::optional<Nanoseconds> stated) {
  if (board == nullptr || !board->shortest_period || !frame.counter || frame.simulated) {
    return;
  }
  if (std::exchange(board_, board) != board) {
    original_.reset();
    has_asked_ = false;
    start_again();
  }
  if (previous_ && *frame.counter <= previous_->counter) {
    start_again();
  }
  const auto measured =
      previous_ ? std::optional((frame.arrived - previous_->arrived) / (*frame.counter - previous_->counter))
                : std::nullopt;
  previous_ = {frame.arrived, *frame.counter};

  if (state_ == State::unasked || state_ == State::listing) {
    begin(stated, measured);
  } else if (state_ == State::asked) {
    ++reports_since_request_;
    if (measured && reports_since_request_ >= reports_to_judge) {
      check(*measured);
    }
  }
  if (state_ != State::settled) {
    frame.odd_window =
        frame.counter == 1 ? first_report_window : measured.value_or(original_.value_or(board->stock_period));
  }
}

void BoardControl::hear_prose(std::optional<Nanoseconds> stated) {
  if (state_ == State::listing && stated) {
    begin(stated, std::nullopt);
  }
}

void BoardControl::start_again() {
  state_ = State::unasked;
  requests_ = 0;
  previous_.reset();
}

void BoardControl::restore() {
  // After the port was lost, another device may be behind it.
  if (has_asked_ && previous_) {
    send_period(*original_);
  }
}

Nanoseconds BoardControl::wanted() const { return std::max(period_.value_or(0s), *board_->shortest_period); }

void BoardControl::begin(std::optional<Nanoseconds> stated, std::optional<Nanoseconds> measured) {
  // Once it has been asked, what the board states may be our own request.
  if (!has_asked_) {
    original_ = stated || !measured ? stated : setting_behind(*measured, *board_);
  }
  if (!original_) {
    if (std::exchange(state_, State::listing) == State::unasked && board_->lists_settings) {
      send_("l\n");
    }
  } else if (*original_ < *board_->shortest_period || *original_ == wanted()) {
    state_ = State::settled;
  } else {
    ask();
  }
}

void BoardControl::ask() {
  state_ = State::asked;
  has_asked_ = true;
  ++requests_;
  reports_since_request_ = 0;
  send_period(wanted());
}

void BoardControl::check(Nanoseconds measured) {
  if (is_near(measured, wanted())) {
    state_ = State::settled;
    advise_(fmt::format("this {} now reports every {}; its period of {} is restored on exit", board_->name,
                        format_duration(wanted()), format_duration(*original_)));
  } else if (requests_ < most_requests) {
    ask();
  } else {
    state_ = State::settled;
    advise_(
        fmt::format("this {} was asked to report every {}, but does so every {}; phases are sized to that",
                    board_->name, format_duration(wanted()), format_duration(measured)));
  }
}

/// A CR would count as part of the command.
void BoardControl::send_period(Nanoseconds period) { send_(fmt::format("d{:g}\n", to_seconds(period))); }

}  // namespace wattbench
