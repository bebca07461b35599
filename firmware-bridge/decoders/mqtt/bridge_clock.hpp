#pragma once

#include <deque>
#include <optional>

#include "base/text/time.hpp"

namespace wattbench {

/// Follows the offset from a bridge's clock to ours.
///
/// The message that spent the least time on its way says the most about the offset. Messages that all come
/// late by the same amount show that the bridge's clock has paused, as when its virtual machine was
/// suspended.
class BridgeClock {
 public:
  void add(Instant sent, Instant arrived);

  /// True while messages come so late that either the link or the clock must have stalled.
  [[nodiscard]] bool is_in_doubt() const { return is_in_doubt_; }
  /// Converts a time on the bridge's clock to ours.
  [[nodiscard]] Instant to_ours(Instant stamp) const { return stamp + offset_.value_or(0s); }
  /// False for a time that may lie before a pause of the clock.
  [[nodiscard]] bool can_date(Instant stamp) const { return stamp >= valid_from_; }

 private:
  struct Late {
    Instant sent;
    Instant arrived;
  };

  /// If the late messages are steady enough to show a pause, takes the offset from them.
  bool finds_pause();

  std::optional<Nanoseconds> offset_;
  Instant last_arrival_;
  Instant valid_from_ = Instant::min();
  /// The first of the current run of late messages, and its latest few.
  Late first_late_;
  std::deque<Late> late_;
  bool is_in_doubt_ = false;
};

}  // namespace wattbench
