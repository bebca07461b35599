#include "firmware-bridge/decoders/polled/refresh_finder.hpp"

#include <algorithm>
#include <utility>

#include "domain/meter/reading.hpp"

namespace wattbench {
namespace {

constexpr std::size_t poll_spacings_kept = 9;
constexpr std::size_t change_intervals_kept = 48;
constexpr std::size_t intervals_to_find_refresh = 4;
/// After this many intervals, a meter whose changes keep to no grid is taken to refresh unevenly.
constexpr std::size_t intervals_to_accept_jitter = 12;
constexpr Nanoseconds slowest_meter_refresh = 70s;
/// A few long intervals more likely show a steady load than a meter that is slower than this.
constexpr Nanoseconds slowest_guessed_refresh = 6s;

/// How late a refresh may be before its value counts as a repeat.
Nanoseconds lateness_allowed(Nanoseconds refresh) { return std::min<Nanoseconds>(refresh * 3 / 10, 2500ms); }

template <typename Value>
void push_keeping(std::deque<Value>& values, Value value, std::size_t most) {
  values.push_back(value);
  if (values.size() > most) {
    values.pop_front();
  }
}

}  // namespace

std::optional<RefreshFinder::Reading> RefreshFinder::add(TimeSpan poll, std::vector<double> values) {
  const bool is_first = values_.empty();
  const bool has_changed = values != values_;
  values_ = std::move(values);
  const std::optional<TimeSpan> before = std::exchange(last_poll_, poll);
  if (!before) {
    last_change_.reset();
    refreshed_ = poll.end;
    // After a gap, a slow meter's value may date from inside the gap.
    return is_first || !is_found() || !is_slow() ? std::optional(Reading{poll.end}) : std::nullopt;
  }
  push_keeping(spacings_, poll.end - before->end, poll_spacings_kept);
  const TimeSpan bracket{before->start, poll.end};
  if (has_changed && !is_known_) {
    note_change(bracket);
  }
  if (!is_slow()) {
    refreshed_ = poll.end;
    return Reading{refreshed_, !has_changed};
  }
  const Nanoseconds step = refresh();
  if (has_changed) {
    // The meter's own rhythm dates a change more finely than the two polls around it do.
    const Instant due = refreshed_ + std::max<Nanoseconds::rep>((bracket.end - refreshed_) / step, 1) * step;
    refreshed_ = std::min(std::max(due, bracket.start), bracket.end);
    return Reading{refreshed_};
  }
  const auto refreshes = (poll.start - lateness_allowed(step) - refreshed_) / step;
  if (refreshes < 1) {
    return std::nullopt;
  }
  refreshed_ += refreshes * step;
  return Reading{refreshed_, true};
}

std::optional<Nanoseconds> RefreshFinder::period() const {
  const Nanoseconds period = is_slow() ? refresh() : poll_spacing();
  return period > 0s ? std::optional(period) : std::nullopt;
}

Nanoseconds RefreshFinder::poll_spacing() const {
  return spacings_.empty() ? 0s : typical_interval({spacings_.begin(), spacings_.end()});
}

Nanoseconds RefreshFinder::refresh() const {
  if (found_ || intervals_.empty() || assumed_ == 0s) {
    return found_.value_or(assumed_);
  }
  return std::min(std::ranges::min(intervals_, {}, &Interval::length).length,
                  std::max(assumed_, slowest_guessed_refresh));
}

void RefreshFinder::note_change(TimeSpan bracket) {
  if (const std::optional<TimeSpan> last = std::exchange(last_change_, bracket)) {
    const Interval interval{((bracket.start - last->start) + (bracket.end - last->end)) / 2,
                            (bracket.length() + last->length()) / 2};
    push_keeping(intervals_, interval, change_intervals_kept);
  }
  if (intervals_.size() >= intervals_to_find_refresh) {
    fit_refresh();
  }
}

/// The shortest intervals are single refreshes. The longer ones must be multiples of those, and refine them.
void RefreshFinder::fit_refresh() {
  std::vector<Interval> sorted(intervals_.begin(), intervals_.end());
  std::ranges::sort(sorted, {}, &Interval::length);
  const std::size_t most_strays = sorted.size() / 8;
  const Nanoseconds shortest = sorted[most_strays].length;
  const Nanoseconds spread = std::max(shortest * 3 / 10, poll_spacing() * 5 / 4);
  Nanoseconds total{};
  Nanoseconds::rep refreshes = 0;
  std::size_t singles = 0;
  std::size_t strays = 0;
  for (const auto& [length, error] : sorted) {
    const bool is_single = std::chrono::abs(length - shortest) <= spread;
    const Nanoseconds step = std::max<Nanoseconds>(refreshes == 0 ? shortest : total / refreshes, 1ns);
    const Nanoseconds::rep count = is_single ? 1 : (length + step / 2) / step;
    if (is_single || (count > 1 && std::chrono::abs(length - count * step) <=
                                       error + error * count / refreshes + step / 10)) {
      total += length;
      refreshes += count;
      singles += is_single ? 1 : 0;
    } else {
      ++strays;
    }
  }
  const Nanoseconds fitted = shortest <= poll_spacing() * 3 / 2 ? 0s : total / refreshes;
  const bool is_uneven = sorted.size() >= intervals_to_accept_jitter && singles >= sorted.size() / 4;
  // A load that changes at a steady pace looks like a slower meter, so lengthening takes far more evidence.
  const bool may_lengthen = !found_ || singles >= change_intervals_kept - most_strays;
  if (singles >= 2 && (strays <= most_strays || is_uneven) && fitted <= slowest_meter_refresh &&
      (may_lengthen || fitted <= *found_ * 5 / 4)) {
    found_ = fitted;
  }
}

}  // namespace wattbench
