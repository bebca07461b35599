#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "firmware-bridge/decoders/boards.hpp"

namespace wattbench {

/// Shortens an identified board's period for as long as it is read.
///
/// It sends only `l`, which lists the settings, and `d`, which sets the period until the next reset. A board
/// may repeat a request that it did not follow, so the effect is judged from when its reports arrive.
class BoardControl {
 public:
  using Say = std::function<void(const std::string&)>;

  /// With no period, the board's shortest.
  BoardControl(std::optional<Nanoseconds> period, Say send, Say advise)
      : period_(period), send_(std::move(send)), advise_(std::move(advise)) {}

  /// Marks the frame if it came while the period was changing. `stated` is the last period that the board
  /// printed.
  void hear(Frame& frame, const Board* board, std::optional<Nanoseconds> stated);
  /// For the reply to `l`, which is no report.
  void hear_prose(std::optional<Nanoseconds> stated);
  /// The port was lost, and the board may have been reset.
  void start_again();
  void restore();

 private:
  enum class State : std::uint8_t { unasked, listing, asked, settled };

  struct Report {
    Instant arrived;
    std::int64_t counter = 0;
  };

  [[nodiscard]] Nanoseconds wanted() const;
  void begin(std::optional<Nanoseconds> stated, std::optional<Nanoseconds> measured);
  void ask();
  void check(Nanoseconds measured);
  void send_period(Nanoseconds period);

  std::optional<Nanoseconds> period_;
  Say send_;
  Say advise_;
  const Board* board_ = nullptr;
  State state_ = State::unasked;
  std::optional<Nanoseconds> original_;
  bool has_asked_ = false;
  int requests_ = 0;
  int reports_since_request_ = 0;
  std::optional<Report> previous_;
};

}  // namespace wattbench
