#include "analysis/meter/delay.hpp"

#include <algorithm>

namespace wattbench {
namespace {

/// Arrivals this many frames apart give a period that a pause cannot stretch.
constexpr std::size_t short_baseline_frames = 8;
/// A delay is only concluded from frames that arrive in a burst, so that errors in the period cannot add up
/// to one.
constexpr double burst_periods = 0.5;
/// A board's on-chip clock wanders. Assuming a period this much shorter keeps that from passing as delay.
constexpr double clock_tolerance = 0.005;
/// A delay of less than this share of a period is ordinary jitter, which the lag already allows for.
constexpr double least_delay_periods = 0.1;
/// No link holds a backlog this long; a board whose period was shortened looks as if one did.
constexpr Nanoseconds longest_delay = 5min;

std::optional<Nanoseconds> period_over(std::span<const CountedArrival> arrivals,
                                       std::size_t baseline_frames) {
  std::vector<Nanoseconds> periods;
  std::size_t run_start = 0;
  for (std::size_t last = 1; last < arrivals.size(); ++last) {
    if (arrivals[last].counter <= arrivals[last - 1].counter) {
      run_start = last;
    } else if (last - run_start >= baseline_frames) {
      const CountedArrival& first = arrivals[last - baseline_frames];
      periods.push_back((arrivals[last].arrived - first.arrived) / (arrivals[last].counter - first.counter));
    }
  }
  return periods.empty() ? std::nullopt : std::optional(typical_interval(std::move(periods)));
}

/// A polling hub puts arrivals on a grid, which biases a short baseline, and a pause biases a long one. The
/// shortest estimate is the safe one, because a period that is too short only misses some delay.
std::optional<Nanoseconds> fitted_period(std::span<const CountedArrival> arrivals) {
  auto least = period_over(arrivals, short_baseline_frames);
  for (std::size_t frames = 4 * short_baseline_frames; least && 2 * frames <= arrivals.size(); frames *= 4) {
    least = std::min(*least, period_over(arrivals, frames).value_or(*least));
  }
  return least;
}

}  // namespace

std::vector<FrameDelay> find_delays(std::span<const CountedArrival> arrivals) {
  const auto period = fitted_period(arrivals);
  if (!period) {
    return {};
  }
  const double period_s = to_seconds(*period) * (1 - clock_tolerance);
  std::vector<FrameDelay> delays;
  double delay_s = 0;
  for (std::size_t next = arrivals.size() - 1; next > 0; --next) {
    const CountedArrival& frame = arrivals[next - 1];
    // A counter that skips may be a damaged number, and one that falls is a restart: neither proves a delay.
    const bool consecutive = arrivals[next].counter == frame.counter + 1;
    const double caught_up_s = period_s - to_seconds(arrivals[next].arrived - frame.arrived);
    const bool is_catching_up = delay_s > 0 || caught_up_s > (1 - burst_periods) * period_s;
    delay_s = consecutive && is_catching_up && delay_s + caught_up_s > least_delay_periods * period_s
                  ? delay_s + caught_up_s
                  : 0;
    if (delay_s > to_seconds(longest_delay)) {
      return {};
    }
    if (delay_s > 0) {
      delays.push_back({frame.frame_id, from_seconds(delay_s)});
    }
  }
  std::ranges::reverse(delays);
  return delays;
}

}  // namespace wattbench
