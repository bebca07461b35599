#include "analysis/phases/phase_scan.hpp"

#include <algorithm>
#include <utility>

namespace wattbench {
namespace {

/// A phase that cannot be run again gives no result if its holes add up to more than this share of it.
constexpr double most_missing_share = 0.1;
/// If weighting by time moves the mean by less than this share, the spacing is only jitter in the arrivals,
/// and the readings keep equal weights.
constexpr double jitter_share = 0.001;
/// A live meter that stays within this many periods of a steady beat reports by its own clock. Each of its
/// readings then stands for one period, however late it came.
constexpr int most_jitter_periods = 2;
/// A counter's energy is uncertain by one of its steps.
constexpr double least_counter_steps = 10;

/// Readings that share a time stamp cannot be told apart in the views, so they are left out together.
void spread_over_ties(std::span<const Reading> readings, std::vector<LeftOut>& reasons) {
  for (std::size_t index = 0; index < readings.size(); ++index) {
    if (const LeftOut reason = reasons[index]; reason != LeftOut::no) {
      const auto ties = std::ranges::equal_range(readings, readings[index].reported, {}, &Reading::reported);
      std::fill_n(reasons.begin() + (ties.begin() - readings.begin()), ties.size(), reason);
    }
  }
}

void append_run(std::vector<ReadingRun>& runs, const ReadingRun& run) {
  if (!runs.empty() && runs.back().weight == run.weight && runs.back().left_out == run.left_out) {
    runs.back().reported.end = run.reported.end;
  } else {
    runs.push_back(run);
  }
}

}  // namespace

void ValueCounts::add(double value, std::size_t count) {
  // Bounds memory. A stuck value is nine readings in ten, so it is among the first few seen.
  constexpr std::size_t most_values = 1000;
  total_ += count;
  if (const auto known = counts_.find(value); known != counts_.end()) {
    known->second += count;
  } else if (counts_.size() < most_values) {
    counts_.emplace(value, count);
  }
}

void ValueCounts::add(const ValueCounts& other) {
  const std::size_t total = total_ + other.total_;
  for (const auto& [value, count] : other.counts_) {
    add(value, count);
  }
  total_ = total;
}

bool ValueCounts::is_stuck() const {
  return std::ranges::any_of(counts_, [this](const auto& entry) { return 10 * entry.second >= 9 * total_; });
}

/// Noise that reaches the steps on both sides of the commonest value averages rounding out. Readings that
/// take only two steps may come from a power just beside the boundary between them, whatever their mean.
double ValueCounts::rounding_share() const {
  if (counts_.empty() || is_stuck()) {
    return counts_.empty() ? 0 : 1;
  }
  const auto [commonest, most] =
      *std::ranges::max_element(counts_, {}, [](const auto& entry) { return entry.second; });
  std::size_t below = 0;
  for (const auto& [value, count] : counts_) {
    below += value < commonest ? count : 0;
  }
  const bool is_spread = 100 * std::min(below, total_ - most - below) >= total_;
  return is_spread ? 0 : std::max(0.0, 2 * static_cast<double>(most) / static_cast<double>(total_) - 1);
}

TimeSpan PhaseScan::reach() const {
  return {phase_.start - timing_.lookback() + std::min<Nanoseconds>(timing_.lag, 0s),
          phase_.end + std::max<Nanoseconds>(timing_.lag, 0s)};
}

std::vector<LeftOut> PhaseScan::add(const Slice& slice) {
  const std::span<const Reading> readings = slice.readings;
  std::vector<LeftOut> reasons =
      rules_.is_screened ? screen(readings, timing_, freeze_) : std::vector(readings.size(), LeftOut::no);
  spread_over_ties(readings, reasons);
  const auto until_end = std::ranges::upper_bound(readings, reach().end, {}, &Reading::reported);
  holds_ = holds_values(phase_, {readings.begin(), until_end}, timing_);
  const std::vector<Share> shares = holds_ ? held_shares(phase_, readings, slice.gaps, timing_, rules_)
                                           : whole_shares(phase_, readings, timing_, rules_);
  std::optional<std::size_t> last_heard;
  for (std::size_t index = 0; index < readings.size(); ++index) {
    const Reading& reading = readings[index];
    if (!slice.own.contains({reading.reported, reading.reported})) {
      continue;
    }
    if (shares[index].hole > 0s) {
      holes_.add(shares[index].hole, 0s);
    }
    if (shares[index].belongs) {
      note(reading, shares[index], reasons[index]);
    }
    if (reasons[index] == LeftOut::no) {
      hear(readings, index, shares[index]);
      last_heard = index;
    }
  }
  if (last_heard) {
    allowed_last_silence_ = allowed_silence(readings, *last_heard, timing_, rules_);
  }
  return reasons;
}

void PhaseScan::hear(std::span<const Reading> readings, std::size_t index, const Share& share) {
  const Reading& reading = readings[index];
  const Instant made = std::clamp(reading.reported - timing_.lag, phase_.start, phase_.end);
  const bool is_bridged = timing_.origin == TimingOrigin::counter && share.belongs;
  if (const Nanoseconds silence = made - std::exchange(heard_, made);
      !holds_ && !is_bridged && silence > timing_.longest_silence() &&
      silence > allowed_silence(readings, index, timing_, rules_)) {
    holes_.add(silence, timing_.period);
  }
  has_report_ |= reading.reported - timing_.lag >= phase_.start;
  if (phase_.contains({reading.reported, reading.reported})) {
    between_marks_.add(reading.value, 0s);
  }
  if (share.weight > 0s) {
    use(reading, share.weight);
  }
}

void PhaseScan::use(const Reading& reading, Seconds weight) {
  counted_.add(reading.value, weight);
  const Seconds delay = counted_.time - static_cast<double>(counted_.readings) * Seconds(timing_.period);
  least_delay_ = std::min(least_delay_, delay);
  most_delay_ = std::max(most_delay_, delay);
  if (reading.value == 0) {
    ++zeros_;
  } else {
    least_step_j_ = std::min(least_step_j_, reading.value * weight.count());
  }
  step_w_ = decimal_step(reading.value, step_w_);
  values_.add(reading.value);
  if (finds_warm_up_) {
    warm_up_.add(reading.value, weight, timing_.window_of(reading.reported).start);
  }
}

void PhaseScan::note(const Reading& reading, const Share& share, LeftOut reason) {
  ReadingRun run{.reported = {reading.reported, reading.reported}, .holds = holds_, .left_out = reason};
  if (reason != LeftOut::no) {
    ++left_out_[reason];
    run.weight = 0s;
  } else if (!share.has_implied_weight) {
    run.weight = share.weight;
  }
  append_run(runs_, run);
}

void PhaseScan::Holes::add(Nanoseconds hole_silence, Nanoseconds usual_silence) {
  ++count;
  silence += hole_silence;
  time += hole_silence - usual_silence;
}

PhaseScan::Holes PhaseScan::all_holes() const {
  Holes holes = holes_;
  if (!holds_ && phase_.end - heard_ > allowed_last_silence_) {
    holes.add(phase_.end - heard_, timing_.period);
  }
  return holes;
}

std::optional<PhaseFault> PhaseScan::fault() const {
  using enum PhaseFault::Kind;
  const Holes holes = all_holes();
  const bool was_frozen = left_out_.contains(LeftOut::frozen);
  if (holes.time > (rules_.tolerates_holes ? most_missing_share : 0) * Seconds(phase_.length())) {
    return was_frozen ? PhaseFault{frozen} : PhaseFault{silent, holes.silence, holes.count};
  }
  if (counted_.readings == 0) {
    return PhaseFault{was_frozen ? frozen : no_whole_reading};
  }
  if (zeros_ == counted_.readings) {
    return PhaseFault{zero};
  }
  if (timing_.origin == TimingOrigin::counter && zeros_ > 0 &&
      counted_.joules < (least_counter_steps - 0.5) * least_step_j_) {
    return PhaseFault{too_few_counter_steps};
  }
  return std::nullopt;
}

bool PhaseScan::is_evenly_spaced(const Totals& used) const {
  if (holds_ || timing_.origin == TimingOrigin::counter) {
    return false;
  }
  const bool keeps_its_beat =
      rules_.has_arrival_jitter && most_delay_ - least_delay_ <= most_jitter_periods * timing_.period;
  return keeps_its_beat ||
         std::abs(used.time_mean_w() - used.plain_mean_w()) <= jitter_share * std::abs(used.plain_mean_w());
}

PhaseScan::Conclusion PhaseScan::conclude() const {
  const auto warm_up = finds_warm_up_ ? warm_up_.find(phase_) : std::nullopt;
  const WarmUp::Outcome outcome = warm_up.value_or(WarmUp::Outcome{.until = phase_.start});
  const Totals used = counted_.without(outcome.cut);
  const bool is_even = is_evenly_spaced(used);
  const double watts = is_even ? used.plain_mean_w() : used.time_mean_w();
  return {{.watts = watts,
           .whole_phase_w = between_marks_.readings > 0 ? between_marks_.plain_mean_w() : watts,
           .readings_used = used.readings,
           .used_from = outcome.until,
           .has_settled = warm_up ? std::optional(outcome.has_settled) : std::nullopt},
          is_even ? std::optional(used.time / static_cast<double>(used.readings)) : std::nullopt};
}

std::vector<ReadingRun> PhaseScan::runs(const Conclusion& conclusion) const {
  const auto& [power, equal_weight] = conclusion;
  const Instant first_kept = power.used_from + timing_.window + timing_.slack + timing_.lag;
  std::vector<ReadingRun> runs;
  for (ReadingRun run : runs_) {
    if (run.left_out == LeftOut::no && power.used_from > phase_.start && run.reported.start < first_kept) {
      append_run(runs, {.reported = {run.reported.start, std::min(run.reported.end, first_kept - 1ns)},
                        .weight = 0s,
                        .left_out = LeftOut::warm_up});
      run.reported.start = first_kept;
    }
    if (run.left_out == LeftOut::no && equal_weight) {
      run.weight = equal_weight;
    }
    if (run.reported.length() >= 0s) {
      append_run(runs, run);
    }
  }
  return runs;
}

std::vector<ReadingRun> PhaseScan::unsound_runs() const {
  std::vector<ReadingRun> unsound = runs_;
  std::erase_if(unsound, [](const ReadingRun& run) { return run.left_out == LeftOut::no; });
  return unsound;
}

}  // namespace wattbench
