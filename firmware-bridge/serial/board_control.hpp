#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "firmware-bridge/decoders/serial/board_pace.hpp"
#include "firmware-bridge/serial/period_note.hpp"

namespace wattbench {

/// Shortens an identified board's period for as long as it is read.
///
/// It sends only `l`, which lists the settings, and the command that sets this firmware's period until the
/// next reset. A board may confirm a request that it did not follow, so the effect is judged from when its
/// reports arrive.
class BoardControl {
 public:
  using Say = std::function<void(const std::string&)>;

  /// With no period, it asks for the board's shortest.
  BoardControl(std::optional<Nanoseconds> period, Say send, Say advise)
      : period_(period), send_(std::move(send)), advise_(std::move(advise)) {}

  void keep_note(PeriodNote note) { note_ = std::move(note); }

  /// Takes a frame that `pace` has checked, and marks it if it came while the period was changing.
  void hear(Frame& frame, const Board* board, BoardPace& pace);
  /// Takes what came between reports: the reply to `l`, or the banner of other firmware.
  void hear_prose(const Banner& banner, BoardPace& pace);
  /// The port was lost, and the board may have been reset.
  void start_again();
  void restore();

 private:
  enum class State : std::uint8_t { unasked, listing, asked, settled };

  struct Report {
    Instant arrived;
    std::int64_t counter = 0;
  };

  void begin(BoardPace& pace);
  void ask(BoardPace& pace);
  void check(BoardPace& pace);
  void ask_for_longer(BoardPace& pace);
  void send_period(Nanoseconds period);

  std::optional<Nanoseconds> period_;
  Say send_;
  Say advise_;
  std::optional<PeriodNote> note_;
  const Board* board_ = nullptr;
  State state_ = State::unasked;
  Nanoseconds wanted_{};
  /// The period to restore on exit, once the board has been set to another.
  std::optional<Nanoseconds> original_;
  int requests_ = 0;
  int reports_since_request_ = 0;
  std::optional<Report> previous_;
};

}  // namespace wattbench
