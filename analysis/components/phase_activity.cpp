#include "analysis/components/phase_activity.hpp"

#include <algorithm>
#include <cstdint>
#include <span>

namespace wattbench {
namespace {

/// A shorter part of a sample has magnified noise, so it is averaged with its neighbour.
constexpr Nanoseconds shortest_piece = 100ms;

constexpr Nanoseconds longest_activity_slice = 10min;

TimeSpan span_shared_by(TimeSpan left, TimeSpan right) {
  return {std::max(left.start, right.start), std::min(left.end, right.end)};
}

/// Returns the means over the part of a sample that lies inside the span, if the rest of it was at rest.
CounterValues activity_inside(const ActivitySample& sample, TimeSpan span, const CounterValues& at_rest) {
  if (span.contains(sample.span)) {
    return sample.values;
  }
  const double concentration =
      to_seconds(sample.span.length()) / to_seconds(span_shared_by(sample.span, span).length());
  CounterValues inside = sample.values;
  for (auto& [name, value] : inside) {
    const CounterRole role = counter_info(name).role;
    const auto known = at_rest.find(name);
    // A clock is not an amount that builds up, and a sensor's watts at rest cannot be assumed.
    if (role != CounterRole::clock && (role != CounterRole::power || known != at_rest.end())) {
      const double resting = known == at_rest.end() ? 0 : known->second;
      value = resting + (value - resting) * concentration;
    }
  }
  return inside;
}

/// Noise can take a concentrated value below zero. A device that a waiting program holds open can take its
/// share of the time above one.
CounterValues within_bounds(CounterValues activity) {
  for (auto& [name, value] : activity) {
    value = std::max(value, 0.0);
    if (value > 1 && counter_info(name).role == CounterRole::awake) {
      value = 1;
    }
  }
  return activity;
}

}  // namespace

CounterValues steady_activity(const ActivityReader& read, const Phase& phase, TimeSpan span) {
  std::vector<ActivitySample> samples = read(phase, span);
  std::erase_if(samples, [&](const ActivitySample& sample) { return !span.contains(sample.span); });
  return mean_activity(samples, span);
}

std::vector<ActivitySample> activity_in_slice(const ActivityReader& read, const Phase& phase, TimeSpan slice,
                                              Nanoseconds quiet, const CounterValues& at_rest) {
  const TimeSpan undisturbed{phase.span.start - quiet, phase.span.end + quiet};
  std::vector<ActivitySample> parts;
  Nanoseconds covered{};
  for (const ActivitySample& sample : read(phase, slice)) {
    const TimeSpan part = span_shared_by(sample.span, slice);
    if (part.length() > 0s && undisturbed.contains(sample.span)) {
      parts.push_back({part, activity_inside(sample, phase.span, at_rest)});
      covered += part.length();
    }
  }
  if (2 * covered < slice.length()) {
    return {};
  }
  const auto is_sliver = [&](std::size_t index) { return parts[index].span.length() < shortest_piece; };
  std::vector<ActivitySample> pieces;
  std::size_t first = 0;
  for (std::size_t end = 1; end <= parts.size(); ++end) {
    const bool is_last = end == parts.size();
    if (is_last || (!is_sliver(end - 1) && !is_sliver(end))) {
      const TimeSpan piece{pieces.empty() ? slice.start : pieces.back().span.end,
                           is_last ? slice.end : parts[end - 1].span.end};
      pieces.push_back(
          {piece, within_bounds(mean_activity(std::span(parts).subspan(first, end - first), piece))});
      first = end;
    }
  }
  return pieces;
}

std::vector<TimeSpan> activity_slices_of(TimeSpan span) {
  const std::int64_t count = span.length() / longest_activity_slice + 1;
  std::vector<TimeSpan> slices;
  for (Instant start = span.start; std::ssize(slices) < count; start = slices.back().end) {
    slices.push_back({start, start + (span.end - start) / (count - std::ssize(slices))});
  }
  return slices;
}

}  // namespace wattbench
