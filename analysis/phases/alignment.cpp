#include "analysis/phases/alignment.hpp"

#include <algorithm>

#include "domain/campaign/condition.hpp"
#include "domain/meter/cadence.hpp"

namespace wattbench {
namespace {

/// Many plugs also report at fixed intervals. The first value in a phase may then be stale, and does not show
/// that the power changed.
bool is_regular(std::span<const Reading> readings, Instant end) {
  constexpr std::size_t intervals_judged = 4;
  if (readings.size() <= intervals_judged) {
    return false;
  }
  std::vector<Nanoseconds> intervals;
  for (std::size_t index = readings.size() - intervals_judged; index < readings.size(); ++index) {
    intervals.push_back(readings[index].reported - readings[index - 1].reported);
  }
  const auto [shortest, longest] = std::ranges::minmax(intervals);
  return longest - shortest < shortest / 5 && end - readings.back().reported < longest * 3 / 2;
}

/// Returns the index after the last reading that has the same time stamp as the one at `first`.
std::size_t end_of_ties(std::span<const Reading> readings, std::size_t first) {
  std::size_t end = first + 1;
  while (end < readings.size() && readings[end].reported == readings[first].reported) {
    ++end;
  }
  return end;
}

/// Returns the time from which held values count. A plug is slow to report a new load, so an early report is
/// taken to be that change. If the first report comes later, the old value really held until then.
Instant start_of_holding(TimeSpan reported, std::span<const Reading> readings, const MeterTiming& timing,
                         PhaseRules rules) {
  if (!rules.holds_steady_load || timing.window == 0s) {
    return reported.start;
  }
  const auto first = std::ranges::lower_bound(readings, reported.start, {}, &Reading::reported);
  const bool is_prompt = first != readings.end() && first->reported < reported.start + reported.length() / 3;
  return std::max(reported.start + timing.window, is_prompt ? first->reported : reported.start);
}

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

PhaseRules rules_for(const Campaign& campaign, const Phase& phase) {
  const KindTraits traits = campaign.traits();
  // A file that has long pauses is imported as "all (part 1)", "all (part 2)" and so on.
  const std::string_view name = phase.condition.name;
  const bool is_whole_file =
      traits.is_imported && !phase.block && name.substr(0, name.find(" (part ")) == whole_file_condition;
  return {.holds_steady_load = !traits.has_unsteady_phases && !is_whole_file,
          .tolerates_holes = traits.labels_a_recording,
          .has_arrival_jitter = !traits.is_imported};
}

bool holds_values(TimeSpan phase, std::span<const Reading> readings, const MeterTiming& timing) {
  return timing.on_change && (timing.window == 0s || !is_regular(readings, phase.end + timing.lag));
}

std::vector<Share> held_shares(TimeSpan phase, std::span<const Reading> readings,
                               std::span<const TimeSpan> gaps, const MeterTiming& timing, PhaseRules rules) {
  const TimeSpan reported{phase.start + timing.lag, phase.end + timing.lag};
  const TimeSpan counted{start_of_holding(reported, readings, timing, rules), reported.end};
  std::vector<Share> shares(readings.size());
  for (std::size_t first = 0, end = 0; first < readings.size(); first = end) {
    end = end_of_ties(readings, first);
    const Instant from = readings[first].reported;
    const Instant next = end < readings.size() ? readings[end].reported : std::max(from, reported.end);
    Instant until = std::min(next, from + timing.longest_silence());
    if (const auto gap = std::ranges::upper_bound(gaps, from, {}, &TimeSpan::end); gap != gaps.end()) {
      until = std::clamp(gap->start, from, until);
    }
    const Nanoseconds held = counted.overlap({from, until});
    std::fill(&shares[first], &shares[end - 1] + 1,
              Share{.belongs = held > 0s || counted.contains({from, from}),
                    .weight = Seconds(held) / static_cast<double>(end - first),
                    .has_implied_weight = held == next - from && next < counted.end});
    shares[first].hole = reported.overlap({until, next});
  }
  if (!readings.empty()) {
    shares.front().hole += counted.overlap({reported.start, readings.front().reported});
  }
  return shares;
}

std::vector<Share> whole_shares(TimeSpan phase, std::span<const Reading> readings, const MeterTiming& timing,
                                PhaseRules rules) {
  std::vector<Share> shares(readings.size());
  for (std::size_t first = 0, end = 0; first < readings.size(); first = end) {
    end = end_of_ties(readings, first);
    const TimeSpan window = timing.window_of(readings[first].reported);
    const Nanoseconds interval =
        first > 0 ? readings[first].reported - readings[first - 1].reported : window.end - phase.start;
    // A counter's reading is the mean of the whole interval, however long that was.
    const bool is_counter = timing.origin == TimingOrigin::counter;
    const bool has_known_start = first > 0 || (interval > 0s && interval <= timing.longest_silence());
    if (is_counter ? !has_known_start || !phase.contains({window.end - interval, window.end})
                   : !phase.contains(window)) {
      continue;
    }
    const bool follows_hole = !is_counter && interval > timing.longest_silence() &&
                              interval > allowed_silence(readings, first, timing, rules);
    const Nanoseconds weight = follows_hole || (first == 0 && !is_counter)
                                   ? timing.period
                                   : std::min(interval, std::max(timing.period, window.end - phase.start));
    std::fill(&shares[first], &shares[end - 1] + 1,
              Share{.belongs = true,
                    .weight = Seconds(weight) / static_cast<double>(end - first),
                    .has_implied_weight = weight == interval && first > 0 && shares[first - 1].belongs});
  }
  return shares;
}

Nanoseconds allowed_silence(std::span<const Reading> readings, std::size_t index, const MeterTiming& timing,
                            PhaseRules rules) {
  if (!rules.tolerates_holes || timing.on_change) {
    return timing.longest_silence();
  }
  // Readings that share a time stamp say nothing about the pace.
  std::vector<Nanoseconds> intervals;
  const auto add_interval_before = [&](std::size_t later) {
    if (readings[later].reported > readings[later - 1].reported) {
      intervals.push_back(readings[later].reported - readings[later - 1].reported);
    }
  };
  for (std::size_t later = index; later > 0 && intervals.size() <= cadence_reach; --later) {
    add_interval_before(later);
  }
  std::ranges::reverse(intervals);
  const std::size_t until_own = intervals.size();
  for (std::size_t later = index + 1; later < readings.size() && intervals.size() < until_own + cadence_reach;
       ++later) {
    add_interval_before(later);
  }
  return silence_limit(
      std::max(timing.period, cadence_at(intervals, std::max<std::size_t>(until_own, 1) - 1)));
}

Nanoseconds shortest_phase(const MeterTiming& timing) {
  // A tenth of a period more allows for jitter.
  return timing.window + timing.slack + timing.period + timing.period / 10;
}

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
