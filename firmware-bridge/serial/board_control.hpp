#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include <filesystem>
#include "base/text/time.hpp"
#include "firmware-bridge/decoders/serial/board_pace.hpp"

namespace wattbench {

/// A file that records a board's own period while wattbench has it at another, so that the next run can
/// restore the period if this one is killed.
class PeriodNote {
 public:
  struct Periods {
    Nanoseconds original{};
    Nanoseconds asked{};
  };

  /// The file lies in the systemd unit's state directory, or else in the user's.
  explicit PeriodNote(const std::string& port);

  [[nodiscard]] std::optional<Periods> read() const;
  /// Returns false if the file could not be written.
  [[nodiscard]] bool write(Periods periods) const;
  void remove() const;
  [[nodiscard]] const std::filesystem::path& file() const { return file_; }

 private:
  std::filesystem::path file_;
};

/// Shortens an identified board's period for as long as it is read.
///
/// It sends only `l`, which lists the settings, and the command that sets this firmware's period until the
/// next reset. A board may confirm a request that it did not follow, so the effect is judged from when its
/// reports arrive.
class BoardControl {
 public:
  using Say = std::function<void(const std::string&)>;

  /// If no period is given, the board is asked for its shortest.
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
  std::optional<BoardPace::Report> previous_;
};

}  // namespace wattbench
