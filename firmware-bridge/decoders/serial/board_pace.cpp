#include "firmware-bridge/decoders/serial/board_pace.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text/quantity.hpp"
#include "firmware-bridge/decoders/serial/oem_keys.hpp"

namespace wattbench {
namespace {

/// One report may be on its way when the period changes, and the next covers parts of both periods.
constexpr int reports_in_a_change = 2;
/// No firmware takes this long over a report, so a wider spacing than the setting has some other cause.
constexpr Nanoseconds longest_overrun = 3s;

}  // namespace

void BoardPace::set_period(Nanoseconds period) {
  was_set_since_report_ = true;
  if (setting_ == period) {
    return;
  }
  if (verdict_ == Verdict::overrun) {
    earlier_.reset();
  } else {
    earlier_ = intervals_.empty() ? setting_ : spacing();
  }
  verdict_ = Verdict::unknown;
  setting_ = period;
  intervals_.clear();
  reports_to_skip_ = previous_ ? reports_in_a_change : 0;
}

void BoardPace::check(Frame& frame, const Board& board, const Banner& banner, bool is_timed) {
  if (!frame.counter || frame.simulated) {
    return;
  }
  if (previous_ && *frame.counter <= previous_->counter) {
    restart();
  }
  if (previous_ && is_timed && reports_to_skip_ < reports_in_a_change) {
    intervals_.push_back((frame.arrived - previous_->arrived) / (*frame.counter - previous_->counter));
    if (intervals_.size() > intervals_kept) {
      intervals_.pop_front();
    }
  }
  previous_ = {frame.arrived, *frame.counter};
  was_set_since_report_ = false;

  if (setting_ && board.shortest_period) {
    judge(board,
          setting_ < board.shortest_period && !banner.has_radio_off ? Verdict::overrun : Verdict::unknown);
  }
  if (verdict_ == Verdict::overrun) {
    leave_out_means(frame,
                    fmt::format("the board cannot keep a period of {}, so it mixes earlier windows into "
                                "its readings",
                                format_duration(*setting_)));
  }
  if (reports_to_skip_ > 0) {
    --reports_to_skip_;
    leave_out_means(frame, "the board's period was changing");
  }
  if (banner.has_false_mains_frequency) {
    leave_out_means(frame, "the board is set to a false mains frequency, which spoils its phase correction");
  }
}

std::optional<Nanoseconds> BoardPace::spacing() const {
  return intervals_.empty() ? std::nullopt
                            : std::optional(typical_interval({intervals_.begin(), intervals_.end()}));
}

/// A reset brings back the saved period, which only some banners state.
void BoardPace::restart() {
  const auto stated = was_set_since_report_ ? setting_ : std::nullopt;
  *this = {};
  setting_ = stated;
}

/// A busy host or a radio retry delays some reports, which shortens the intervals after them. A board that is
/// too slow makes every interval long. Until the arrivals show either, the firmware's known limit decides.
void BoardPace::judge(const Board& board, Verdict presumed) {
  // A period ends on a mains cycle, and is timed by an imprecise clock.
  const Nanoseconds widest = *setting_ + *setting_ / 20 + 10ms;
  const auto measured = spacing();
  if (measured && std::ranges::min(intervals_) > widest) {
    const auto is_near = [&](std::optional<Nanoseconds> period) {
      return period && std::chrono::abs(*measured - *period) < *period / 20;
    };
    // Some firmware confirms too short a period, and silently uses its shortest.
    const bool is_sound = is_near(earlier_) || is_near(board.shortest_period) || *measured > longest_overrun;
    verdict_ = is_sound ? Verdict::slower : Verdict::overrun;
  } else if (measured && *measured <= widest && *measured > *setting_ * 17 / 20) {
    // A report that waits for the radio in vain takes about four fifths of the shortest period. At a spacing
    // near that, the board only seems to keep up.
    verdict_ =
        presumed == Verdict::overrun && *measured > *board.shortest_period * 2 / 3 ? presumed : Verdict::kept;
  } else if (!is_certain()) {
    verdict_ = presumed;
  }
}

}  // namespace wattbench
