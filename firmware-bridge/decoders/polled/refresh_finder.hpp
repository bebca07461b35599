#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "base/text/time.hpp"

namespace wattbench {

/// Turns the polls of a meter into one reading for each time that the meter measured.
///
/// A meter's value can change only when it refreshes, so the intervals between changes are multiples of the
/// refresh. Every change is a reading. A value that stands past the next refresh was measured again, and is
/// a reading too.
class RefreshFinder {
 public:
  struct Reading {
    /// When the meter refreshed, as nearly as the polls show.
    Instant refreshed;
    bool is_repeat = false;
  };

  /// `assumed` serves until the value changes. If it is zero, every poll is a reading until the refresh has
  /// been found. With a `known` refresh, nothing is searched for.
  explicit RefreshFinder(Nanoseconds assumed, std::optional<Nanoseconds> known = std::nullopt)
      : assumed_(assumed), found_(known), is_known_(known.has_value()) {}

  /// Takes the values of a poll, which lasted from its request to its reply.
  std::optional<Reading> add(TimeSpan poll, std::vector<double> values);
  /// Notes that polls have been missed.
  void interrupt() { last_poll_.reset(); }

  /// The time between readings, if there is anything to tell it by.
  [[nodiscard]] std::optional<Nanoseconds> period() const;
  [[nodiscard]] bool is_found() const { return found_.has_value(); }
  /// Whether the value has changed twice, which is the least that says anything about the refresh.
  [[nodiscard]] bool has_interval() const { return !intervals_.empty(); }
  /// Whether the meter measures less often than it is polled.
  [[nodiscard]] bool is_slow() const { return refresh() > poll_spacing() * 3 / 2; }
  /// The usual time from one poll to the next, which is zero until there have been two.
  [[nodiscard]] Nanoseconds poll_spacing() const;

 private:
  /// The time between two changes of the value.
  struct Interval {
    Nanoseconds length;
    Nanoseconds error;
  };

  [[nodiscard]] Nanoseconds refresh() const;
  void note_change(TimeSpan bracket);
  void fit_refresh();

  Nanoseconds assumed_;
  /// Zero means that the meter measures at least as often as it is polled.
  std::optional<Nanoseconds> found_;
  bool is_known_;
  std::optional<TimeSpan> last_poll_;
  std::vector<double> values_;
  std::deque<Nanoseconds> spacings_;
  /// The span in which the value last changed.
  std::optional<TimeSpan> last_change_;
  std::deque<Interval> intervals_;
  Instant refreshed_;
};

}  // namespace wattbench
