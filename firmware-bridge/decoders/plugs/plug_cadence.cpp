#include "firmware-bridge/decoders/plugs/plug_cadence.hpp"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "domain/meter/reading.hpp"

namespace wattbench {
namespace {

constexpr std::size_t messages_kept = 256;
/// One poll of a Zigbee plug gives a message for each cluster that is read, this close together.
constexpr Nanoseconds poll_length = 300ms;
constexpr Nanoseconds longest_plug_period = 5min;
/// A message can be lost, and switching a plug changes its power between two polls.
constexpr double least_share_on_grid = 0.8;
/// Three changes that lie on no grid show that the plug keeps to none.
constexpr int changes_to_judge = 3;
/// Fewer messages can lie on a grid by chance.
constexpr int messages_to_prove_grid = 5;

Nanoseconds grid_tolerance(Nanoseconds period) { return std::clamp<Nanoseconds>(period / 10, 50ms, 2s); }

}  // namespace

void PlugCadence::add(Instant arrived, bool has_changed) {
  // A plug that comes back on its grid was only out of reach, and the polls that it missed say nothing.
  if (cadence_.kind == Cadence::Kind::periodic && has_proved_grid_ && !messages_.empty() &&
      arrived - messages_.back().arrived > cadence_.period * 3 / 2 && poll_around(arrived)) {
    forget();
  }
  if (repeats_cache_ && !messages_.empty() && arrived - messages_.back().arrived < poll_length) {
    messages_.back().has_changed |= has_changed;
  } else {
    messages_.push_back({arrived, has_changed});
  }
  if (messages_.size() > messages_kept) {
    messages_.pop_front();
  }
  const auto changes = static_cast<double>(std::ranges::count(messages_, true, &Message::has_changed));
  const Message& start = anchor();
  const Nanoseconds heard = messages_.back().arrived - messages_.front().arrived;
  for (const Nanoseconds period : likely_periods(start.arrived)) {
    const std::int64_t most_points = heard / (period - grid_tolerance(period)) + 1;
    if (static_cast<double>(most_points) < least_share_on_grid * changes) {
      continue;
    }
    Grid grid{.first = start.arrived, .last = start.arrived, .changes = start.has_changed ? 1 : 0};
    extend(grid, grid.first, -period);
    extend(grid, grid.last, period);
    // Two messages are enough where each is known to be a new measurement.
    if (grid.messages >= (repeats_cache_ ? 3 : 2) && grid.messages >= least_share_on_grid * grid.points &&
        grid.changes >= least_share_on_grid * changes) {
      const Nanoseconds span = grid.last - grid.first;
      cadence_ = {.kind = Cadence::Kind::periodic,
                  .period = span / std::max(1, grid.steps),
                  .since = messages_.front().arrived};
      last_poll_ = grid.last;
      misfits_ = 0;
      has_proved_grid_ |= grid.messages >= messages_to_prove_grid;
      return;
    }
  }
  // A plug that has kept to a grid may stray from it for a message or two.
  if (changes >= changes_to_judge && ++misfits_ > (cadence_.kind == Cadence::Kind::periodic ? 2 : 0)) {
    cadence_ = {.kind = Cadence::Kind::on_change, .since = messages_.front().arrived};
  }
}

std::optional<Instant> PlugCadence::deadline() const {
  if (cadence_.kind == Cadence::Kind::on_change || messages_.empty() || !repeats_cache_) {
    return std::nullopt;
  }
  // A grid that the first few messages suggested was chance if its next two polls do not come.
  if (cadence_.kind == Cadence::Kind::periodic) {
    return has_proved_grid_ ? std::nullopt : std::optional(last_poll_ + cadence_.period * 5 / 2);
  }
  const Nanoseconds wait = default_plug_period + grid_tolerance(default_plug_period);
  return std::min(messages_.back().arrived + wait, messages_.front().arrived + 3 * wait);
}

void PlugCadence::expire(Instant now) {
  if (const auto due = deadline(); due && *due <= now) {
    cadence_ = {.kind = Cadence::Kind::on_change, .since = messages_.front().arrived};
  }
}

Nanoseconds PlugCadence::typical_spacing() const {
  std::vector<Nanoseconds> intervals;
  for (std::size_t index = 1; index < messages_.size(); ++index) {
    intervals.push_back(messages_[index].arrived - messages_[index - 1].arrived);
  }
  return intervals.empty() ? default_plug_period : typical_interval(std::move(intervals));
}

std::optional<TimeSpan> PlugCadence::poll_around(Instant time) const {
  const Nanoseconds period = cadence_.period;
  const Instant poll = last_poll_ + (time - last_poll_ + period / 2) / period * period;
  const TimeSpan near{poll - grid_tolerance(period), poll + grid_tolerance(period)};
  return near.contains({time, time}) ? std::optional(near) : std::nullopt;
}

/// The message that is most likely on the grid: the latest change, or else the one after the
/// longest pause, since copies tend to follow a poll.
const PlugCadence::Message& PlugCadence::anchor() const {
  if (const auto change =
          std::ranges::find(messages_.rbegin(), messages_.rend(), true, &Message::has_changed);
      change != messages_.rend()) {
    return *change;
  }
  std::size_t chosen = 0;
  Nanoseconds longest{};
  for (std::size_t index = 1; index < messages_.size(); ++index) {
    if (const Nanoseconds pause = messages_[index].arrived - messages_[index - 1].arrived; pause > longest) {
      longest = pause;
      chosen = index;
    }
  }
  return messages_[chosen];
}

/// Copies may come by a faster clock of their own. So the least interval between changes is tried first if it
/// recurs, and then the others from the shortest up.
std::vector<Nanoseconds> PlugCadence::likely_periods(Instant anchor) const {
  std::vector<Nanoseconds> periods;
  std::vector<Nanoseconds> between_changes;
  std::optional<Instant> last_change;
  for (const Message& message : messages_) {
    const Nanoseconds distance = std::chrono::abs(message.arrived - anchor);
    if (distance > 2 * grid_tolerance(0s) && distance <= longest_plug_period) {
      periods.push_back(distance);
    }
    if (message.has_changed) {
      between_changes.push_back(last_change ? message.arrived - *last_change : Nanoseconds::max());
      last_change = message.arrived;
    }
  }
  std::ranges::sort(periods);
  std::ranges::sort(between_changes);
  if (between_changes.size() > 2 && between_changes[0] > 2 * grid_tolerance(0s) &&
      between_changes[0] <= longest_plug_period &&
      between_changes[1] - between_changes[0] < grid_tolerance(between_changes[0])) {
    periods.insert(periods.begin(), between_changes[0]);
  }
  return periods;
}

/// Steps from message to message, so that a clock that drifts stays on the grid.
void PlugCadence::extend(Grid& grid, Instant& end, Nanoseconds step) const {
  const Nanoseconds tolerance = grid_tolerance(std::chrono::abs(step));
  const TimeSpan heard{messages_.front().arrived, messages_.back().arrived};
  for (Instant point = end + step; heard.start - tolerance <= point && point <= heard.end + tolerance;
       point += step) {
    const auto from = std::ranges::lower_bound(messages_, point - tolerance, {}, &Message::arrived);
    const auto until = std::ranges::upper_bound(messages_, point + tolerance, {}, &Message::arrived);
    if (from == until) {
      grid.points += heard.contains({point - tolerance, point + tolerance}) ? 1 : 0;
      // No more points could make up for these.
      if (grid.points - grid.messages > std::ssize(messages_)) {
        return;
      }
      continue;
    }
    const auto change = std::ranges::find(from, until, true, &Message::has_changed);
    point = change != until ? change->arrived : from->arrived;
    grid.steps += static_cast<int>((point - std::exchange(end, point) + step / 2) / step);
    ++grid.points;
    ++grid.messages;
    grid.changes += change != until ? 1 : 0;
  }
}

}  // namespace wattbench
