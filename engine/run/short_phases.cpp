#include "engine/run/short_phases.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "analysis/phases/settling.hpp"

namespace wattbench {
namespace {

constexpr Nanoseconds first_lead_in = 2s;
constexpr Nanoseconds longest_lead_in = 8s;
/// Power that lies this far above rest is more than warmth. It may be a GPU that takes this much longer to
/// sleep.
constexpr double awake_share = 0.15;
constexpr Nanoseconds slowest_sleep = 50s;
/// Every observation has this part. Its effect is the power at rest.
constexpr const char* resting_part = "";

bool shares_a_part(const std::set<std::string>& parts, const std::set<std::string>& others) {
  return std::ranges::any_of(parts, [&](const std::string& part) { return others.contains(part); });
}

double mean_size_w(std::span<const Reading> readings) { return std::abs(mean_by(readings, &Reading::value)); }

}  // namespace

std::optional<Nanoseconds> lead_in_of(std::span<const Phase> phases, int finished_blocks) {
  std::optional<Nanoseconds> least;
  for (const Phase& phase : phases) {
    for (const LoadReport& load : phase.loads) {
      if (phase.status == PhaseStatus::done && phase.block <= finished_blocks && load.span) {
        least = std::min(least.value_or(longest_lead_in), phase.span.start - load.span->start);
      }
    }
  }
  return least ? std::optional<Nanoseconds>(std::chrono::floor<std::chrono::seconds>(*least)) : std::nullopt;
}

Nanoseconds ShortPhases::longest_run(Nanoseconds length) const {
  return lead_in_ + std::max(length, least_span_) + timing_.slack + timing_.lag + 2 * timing_.period;
}

double ShortPhases::resting_w() const { return mean_by(idle_runs_w_, std::identity()); }

bool ShortPhases::needs_rest(const Condition& next) const {
  return !ended_ || std::ranges::any_of(ended_->parts, [&](const std::string& part) {
    // A GPU that stays awake changes nothing for a condition that would wake it again.
    const auto wakes_it = [&](const LoadSpec& load) {
      return load.is_on_gpu() && load.waking_baseline == part;
    };
    return !prompt_parts_.contains(part) && std::ranges::none_of(next.loads, wakes_it);
  });
}

std::vector<Reading> ShortPhases::readings_after(const Ended& ended) const {
  const bool may_share = may_share_readings();
  std::vector<Reading> after;
  for (Reading reading : bench_.readings_since(ended.time)) {
    const TimeSpan window = timing_.window_of(reading.reported);
    if (window.start >= ended.time) {
      after.push_back(reading);
    } else if (may_share && lies_mostly_in(window, {ended.time, Instant::max()})) {
      const double loaded_share = Seconds(ended.time - window.start) / window.length();
      reading.value = std::abs(reading.value) - loaded_share * (ended.watts - resting_w());
      after.push_back(reading);
    }
  }
  return after;
}

Nanoseconds ShortPhases::usual_tail(const std::set<std::string>& parts) const {
  Nanoseconds longest{};
  for (const std::string& part : parts) {
    if (lingering_parts_.contains(part)) {
      longest = std::max(longest, typical_interval(tails_.at(part)));
    }
  }
  return longest;
}

std::optional<double> ShortPhases::watch_for_rest(const Ended& ended, bool is_known) {
  const Instant usual_deadline = ended.time + longest_wait_for_rest(timing_);
  Instant deadline = usual_deadline;
  std::optional<double> level_w;
  // Readings that came while the campaign was busy count too, however late it is.
  for (Instant checked = ended.time; bench_.await_reading(checked, deadline + timing_.period);) {
    checked = bench_.now();
    const std::vector<Reading> after = readings_after(ended);
    const bool is_first = !level_w;
    level_w = latest_level_w(after, timing_);
    if (level_w && is_first && is_known) {
      note_after_load(ended.parts, *level_w);
    }
    const bool is_awake = level_w > (1 + awake_share) * resting_w();
    deadline = usual_deadline + (is_awake && may_wait_long_ ? slowest_sleep : 0s);
    if ((level_w && !is_above_rest(after, timing_, resting_w())) || checked >= deadline) {
      may_wait_long_ = may_wait_long_ && !(is_awake && checked >= deadline);
      break;
    }
  }
  return level_w;
}

bool ShortPhases::await_rest_before(const Condition& next) {
  const bool must_wait = needs_rest(next);
  const std::optional<Ended> known = std::exchange(ended_, std::nullopt);
  if (!must_wait) {
    return true;
  }
  const Ended ended = known.value_or(Ended{.time = bench_.now(), .watts = resting_w()});
  const std::optional<double> level_w = watch_for_rest(ended, known.has_value());
  const bool is_at_rest = !is_above_rest(readings_after(ended), timing_, resting_w());
  // A machine that is cooling hides a small tail below its earlier level of rest, so the usual tail is also
  // waited out by the clock.
  for (const std::string& part : ended.parts) {
    const Nanoseconds seen_after = timing_.lag + std::max(timing_.window, timing_.period);
    tails_[part].push_back(bench_.now() - ended.time - seen_after);
  }
  bench_.wait_until(ended.time + usual_tail(ended.parts));
  if (level_w && !is_at_rest) {
    idle_runs_w_ = {*level_w};
  }
  return is_at_rest;
}

bool ShortPhases::has_readings(const Condition& condition, Instant start) const {
  const TimeSpan phase{start, bench_.now()};
  const std::vector<Reading> readings = bench_.readings_since(start);
  const auto first = std::ranges::find_if(
      readings, [&](const Reading& reading) { return phase.contains(timing_.window_of(reading.reported)); });
  const Nanoseconds least_spread = length_ - timing_.window - timing_.period / 2;
  if (first != readings.end()) {
    return readings.back().reported - first->reported >= least_spread;
  }
  // Sharing takes the machine to be at rest until the phase begins. A part that lingers is also awake early.
  return least_spread < 0s && !shares_a_part(parts_at_work(condition), lingering_parts_) &&
         shared_window_of(phase, readings, timing_).has_value();
}

void ShortPhases::await_readings(const Condition& condition, Instant start) {
  const Instant deadline = start + longest_run() - lead_in_ + silence_limit(timing_.period);
  bench_.wait_until(start + std::max(least_span_, length_ - timing_.window / 4));
  for (Instant checked = bench_.now();
       checked < deadline && !has_readings(condition, start) && bench_.await_reading(checked, deadline);) {
    checked = bench_.now();
  }
}

bool ShortPhases::had_burst(const Phase& phase) {
  constexpr Seconds least_burst_cpu_time = 300ms;
  constexpr std::size_t phases_kept = 32;
  const double cores = phase.surroundings.other_cores.value_or(0);
  const auto [least, is_first] = least_other_cores_.try_emplace(phase.condition.name, cores);
  if (is_first) {
    return false;
  }
  extra_cores_.push_back(std::abs(cores - least->second));
  if (extra_cores_.size() > phases_kept) {
    extra_cores_.pop_front();
  }
  least->second = std::min(least->second, cores);
  std::vector<double> usual(extra_cores_.begin(), extra_cores_.end());
  std::ranges::sort(usual);
  return cores - least->second >
         std::max({0.03, least_burst_cpu_time / phase.span.length(), 5 * usual[usual.size() / 2]});
}

void ShortPhases::learn_from(const Phase& phase, double watts) {
  const std::set<std::string> parts = parts_at_work(phase.condition);
  ended_ = {parts, phase.span.end, std::abs(watts)};
  if (phase.condition.is_idle()) {
    constexpr std::size_t idle_runs_kept = 3;
    idle_runs_w_.push_back(std::abs(watts));
    if (idle_runs_w_.size() > idle_runs_kept) {
      idle_runs_w_.pop_front();
    }
    note_after_load({}, std::abs(watts));
  }
  if (is_lead_in_known_) {
    return;
  }
  std::vector<Reading> whole = bench_.readings_since(phase.span.start);
  std::erase_if(whole, [&](const Reading& reading) {
    return !phase.span.contains(timing_.window_of(reading.reported));
  });
  if (const std::size_t half = whole.size() / 2; half > 0) {
    rises_.push_back({parts, std::abs(watts) - resting_w()});
    ramps_.push_back(
        {parts, mean_size_w(std::span(whole).last(half)) - mean_size_w(std::span(whole).first(half))});
  }
}

void ShortPhases::note_after_load(std::set<std::string> parts, double watts) {
  // The level of rest drifts, so old observations would add to the noise.
  if (constexpr std::size_t most_kept = 64; after_loads_.size() == most_kept) {
    after_loads_.erase(after_loads_.begin());
  }
  parts.insert(resting_part);
  after_loads_.push_back({std::move(parts), watts});
}

void ShortPhases::classify_parts() {
  constexpr double clear_t = 4;
  constexpr double doubtful_t = 2;
  const double negligible_w = 0.005 * resting_w();
  const double most_hidden_w = 0.03 * resting_w();
  while (true) {
    // A long tail varies, and would hide the short tails of other parts.
    std::erase_if(after_loads_, [this](const PartsObservation& seen) {
      return shares_a_part(seen.parts, lingering_parts_);
    });
    std::map<std::string, Estimate> effects = effects_of_parts(after_loads_);
    std::erase_if(effects, [this](const auto& entry) {
      return entry.first == resting_part || prompt_parts_.contains(entry.first);
    });
    const auto excess_w = [&](const auto& entry) {
      return entry.second.value - std::max(negligible_w, clear_t * entry.second.standard_error);
    };
    if (const auto worst = std::ranges::max_element(effects, {}, excess_w);
        worst != effects.end() && excess_w(*worst) > 0) {
      lingering_parts_.insert(worst->first);
      continue;
    }
    for (const auto& [part, effect] : effects) {
      const double noise_w = doubtful_t * effect.standard_error;
      if (effect.value < std::max(negligible_w, noise_w) && noise_w < most_hidden_w) {
        prompt_parts_.insert(part);
      }
    }
    return;
  }
}

bool ShortPhases::has_slow_start() const {
  constexpr double clear_t = 4;
  constexpr double least_share_of_rise = 0.03;
  const std::map<std::string, Estimate> rises = effects_of_parts(rises_);
  return std::ranges::any_of(effects_of_parts(ramps_), [&](const auto& entry) {
    const auto& [part, ramp] = entry;
    return std::abs(ramp.value) > std::max({clear_t * ramp.standard_error, 0.01 * resting_w(),
                                            least_share_of_rise * std::abs(rises.at(part).value)});
  });
}

bool ShortPhases::accept_block() {
  classify_parts();
  is_lead_in_known_ = is_lead_in_known_ || lead_in_ >= longest_lead_in || !has_slow_start();
  if (!is_lead_in_known_) {
    lead_in_ = std::max(first_lead_in, 2 * lead_in_);
  }
  rises_.clear();
  ramps_.clear();
  return is_lead_in_known_;
}

}  // namespace wattbench
