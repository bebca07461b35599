#include "engine/import/spacing.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/meter/phase_timing.hpp"
#include "domain/meter/cadence.hpp"
#include "store/readings/calibrations.hpp"
#include "store/readings/channel_reader.hpp"
#include "store/readings/readings.hpp"
#include "store/readings/timings.hpp"

namespace wattbench {
namespace {

/// This many readings are enough for a median, and few enough to bound memory.
constexpr int readings_judged = 100'000;
/// A log of changes can repeat a value now and then, as when its logger restarts.
constexpr double most_repeated_share = 0.02;

/// Visits the interval before each reading that is later than the one before it. Returns the last time.
Instant visit_intervals(const StoredSeries& series, const std::function<void(TimeSpan)>& visit) {
  std::optional<Instant> previous;
  series(all_values, [&](const StoredValue& value) {
    if (previous && value.time > previous) {
      visit({*previous, value.time});
    }
    previous = value.time;
  });
  return previous.value_or(Instant{});
}

/// Whether a log has a row only when the value changes, judged by the time and the change from each row to
/// the next.
bool looks_like_changes(std::span<const Nanoseconds> intervals, const std::vector<double>& changes_w) {
  if (static_cast<double>(std::ranges::count(changes_w, 0)) >
      most_repeated_share * static_cast<double>(intervals.size())) {
    return false;
  }
  std::vector<double> sorted_w = changes_w;
  std::ranges::sort(sorted_w);
  const double jump_w = 4 * sorted_w[sorted_w.size() / 2];
  std::size_t off_beat = 0;
  std::size_t pauses = 0;
  std::size_t pauses_after_jump = 0;
  for (std::size_t index = 1; index < intervals.size(); ++index) {
    const auto [shorter, longer] = std::minmax(intervals[index - 1], intervals[index]);
    off_beat += 2 * longer > 3 * shorter ? 1 : 0;
    if (intervals[index] > 3 * intervals[index - 1]) {
      ++pauses;
      pauses_after_jump += changes_w[index - 1] > jump_w ? 1 : 0;
    }
  }
  // A poller keeps a beat. Where it pauses or slows down, the row before the pause is like any other. A log
  // of changes either has no beat, or falls silent just after the power has jumped to a steadier level.
  const bool has_no_beat = 2 * off_beat >= intervals.size();
  return pauses > 0 && (has_no_beat || 2 * pauses_after_jump > pauses);
}

}  // namespace

std::optional<MeterTiming> implied_timing(const StoredSeries& series, const ReadingsSummary& file,
                                          const ChannelTraits& channel) {
  if (file.period) {
    return timing_for(channel, *file.period, {});
  }
  std::vector<Nanoseconds> intervals;
  std::vector<double> changes_w;
  std::optional<StoredValue> previous;
  series(readings_judged, [&](const StoredValue& row) {
    if (previous && row.time > previous->time) {
      intervals.push_back(row.time - previous->time);
      changes_w.push_back(std::abs(row.value - previous->value));
    }
    previous = row;
  });
  if (intervals.empty()) {
    return std::nullopt;
  }
  MeterTiming timing = timing_for(channel, typical_interval(intervals), {});
  if (channel.has_exact_window) {
    timing.origin = TimingOrigin::counter;
  } else if (!timing.is_computed() &&
             file.reports_on_change.value_or(looks_like_changes(intervals, changes_w))) {
    timing = {.origin = TimingOrigin::device, .on_change = true};
    visit_intervals(series,
                    [&](TimeSpan interval) { timing.period = std::max(timing.period, interval.length()); });
  }
  return timing;
}

std::vector<TimeSpan> silent_spans(const StoredSeries& series, const MeterTiming& timing) {
  // Each interval is judged once the ones after it are known.
  std::vector<TimeSpan> gaps;
  std::vector<Nanoseconds> lengths;
  std::vector<TimeSpan> recent;
  std::size_t next = 0;
  const auto judge_until = [&](std::size_t end) {
    for (; next < end; ++next) {
      if (lengths[next] > std::max(timing.longest_silence(), silence_limit(cadence_at(lengths, next)))) {
        gaps.push_back(recent[next]);
      }
    }
  };
  visit_intervals(series, [&](TimeSpan interval) {
    recent.push_back(interval);
    lengths.push_back(interval.length());
    if (recent.size() > 2 * cadence_reach) {
      judge_until(cadence_reach + 1);
      recent.erase(recent.begin());
      lengths.erase(lengths.begin());
      --next;
    }
  });
  judge_until(recent.size());
  return gaps;
}

std::vector<TimeSpan> unavailable_spans(const StoredSeries& series, std::vector<Instant> empty_rows,
                                        Instant end) {
  std::vector<TimeSpan> gaps;
  std::ranges::sort(empty_rows);
  const auto add_any_gap = [&](TimeSpan interval) {
    if (const auto empty = std::ranges::upper_bound(empty_rows, interval.start);
        empty != empty_rows.end() && *empty < interval.end) {
      gaps.push_back({*empty, interval.end});
    }
  };
  add_any_gap({visit_intervals(series, add_any_gap), end});
  return gaps;
}

void fit_timing_from_phases(Database& database, const Campaign& campaign, std::span<const Phase> phases) {
  // Other channels are fitted too if there are few, so that `results --channel` can use them.
  constexpr std::ptrdiff_t most_channels = 6;
  const SourceChannels source = load_channels(database, campaign.id).at(0);
  const bool fits_all = std::ranges::count(source.channels, "W", &ChannelTraits::unit) <= most_channels;
  const auto is_chosen = [&](const std::string& key) {
    return std::ranges::count(campaign.channel.keys, key) > 0;
  };
  std::vector<ChannelFit> fits;
  for (const ChannelTraits& channel : source.channels) {
    if (is_chosen(channel.key) || (fits_all && channel.unit == "W")) {
      ChannelReader reader(database, {source.source, {channel.key}});
      if (const auto fit = fit_timing_to_phases(phases, reader)) {
        fits.push_back({source.source, channel.key, *fit});
      }
    }
  }
  // A standby supply does not move, so it takes the timing of the one that it is summed with.
  const auto lender = std::ranges::find_if(
      fits, [&](const ChannelFit& each) { return is_chosen(each.key) && each.fit.is_used; });
  for (const ChannelFit& own : fits) {
    const bool borrows = is_chosen(own.key) && !own.fit.is_used && lender != fits.end();
    ChannelReader reader(database, {source.source, {own.key}});
    set_campaign_timing(database, campaign.id, source.source, own.key,
                        (borrows ? lender->fit : own.fit).applied_to(first_timing(phases, reader).value()));
  }
  save_fits(database, campaign.id, fits);
}

}  // namespace wattbench
