#pragma once

#include <cstdint>
#include <deque>
#include <optional>

#include "firmware-bridge/decoders/serial/boards.hpp"

namespace wattbench {

/// Compares the period that a board is set to with the spacing of its reports, and leaves out the reports
/// whose window is not known.
///
/// Firmware that needs longer to send a report than its period allows mixes earlier windows into later
/// readings, so that a step from 50 to 150 W can read 81, 150, 150, 150, 115.
class BoardPace {
 public:
  enum class Verdict : std::uint8_t {
    unknown,
    /// The reports come at the period that is set.
    kept,
    /// The reports are sound but come more slowly, as when the board has ignored a request.
    slower,
    /// The board cannot keep up, and its readings are wrong.
    overrun
  };

  struct Report {
    Instant arrived;
    std::int64_t counter = 0;
  };

  /// The board has stated this period, or has been asked for it.
  void set_period(Nanoseconds period);
  /// `is_timed` is false for a capture without times.
  void check(Frame& frame, const Board& board, const Banner& banner, bool is_timed);

  [[nodiscard]] std::optional<Nanoseconds> setting() const { return setting_; }
  /// The median of the latest intervals at this setting.
  [[nodiscard]] std::optional<Nanoseconds> spacing() const;
  [[nodiscard]] Verdict verdict() const { return verdict_; }
  /// Whether the verdict rests on enough intervals that a busy host cannot have caused it.
  [[nodiscard]] bool is_certain() const { return intervals_.size() == intervals_kept; }

 private:
  static constexpr std::size_t intervals_kept = 5;

  void restart();
  void judge(const Board& board, Verdict presumed);

  std::optional<Nanoseconds> setting_;
  /// The spacing of the sound reports before the setting changed.
  std::optional<Nanoseconds> earlier_;
  bool was_set_since_report_ = false;
  int reports_to_skip_ = 0;
  std::optional<Report> previous_;
  std::deque<Nanoseconds> intervals_;
  Verdict verdict_ = Verdict::unknown;
};

}  // namespace wattbench
