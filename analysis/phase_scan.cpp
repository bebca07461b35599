#include "analysis/phase_scan.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/alignment.hpp"
#include "core/quantity.hpp"

namespace wattbench {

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

TimeSpan PhaseScan::reach() const {
  return {phase_.start - timing_.lookback() + std::min<Nanoseconds>(timing_.lag, 0s),
          phase_.end + std::max<Nanoseconds>(timing_.lag, 0s)};
}

void PhaseScan::add(std::span<const Reading> readings) {
  const bool holds = holds_values(phase_, readings, timing_);
  for (const Reading& reading : readings) {
    const TimeSpan window = timing_.window_of(reading.reported);
    const Instant made = std::clamp(window.end, phase_.start, phase_.end);
    longest_silence_ = std::max(longest_silence_, made - heard_);
    heard_ = made;
    if (phase_.contains({reading.reported, reading.reported})) {
      between_marks_ = {between_marks_.watts + reading.value, between_marks_.count + 1};
    }
    if (!holds && phase_.contains(window)) {
      use(reading.value);
      if (finds_warm_up_) {
        warm_up_.add(reading.value, window.start);
      }
    }
  }
  if (const auto held = holds ? held_mean(phase_, readings, timing_) : std::nullopt) {
    held_w_ = held->watts;
    is_carried_over_ = held->is_carried_over;
    std::ranges::for_each(held->values_w, [this](double watts) { use(watts); });
  }
}

void PhaseScan::use(double watts) {
  whole_ = {whole_.watts + watts, whole_.count + 1};
  is_all_zero_ &= watts == 0;
  step_w_ = decimal_step(watts, step_w_);
  values_.add(watts);
}

std::optional<std::string> PhaseScan::fault(Nanoseconds forgiven_silence) const {
  if (longest_silence() > std::max(timing_.longest_silence(), forgiven_silence)) {
    return fmt::format("the meter was silent for {}", format_duration(longest_silence()));
  }
  if (whole_.count == 0) {
    return "no reading lies wholly inside it";
  }
  return is_all_zero_ ? std::optional(std::string(zero_fault)) : std::nullopt;
}

PhasePower PhaseScan::power() const {
  const auto warm_up = finds_warm_up_ ? warm_up_.find(phase_) : std::nullopt;
  const WarmUp::Outcome cut = warm_up.value_or(WarmUp::Outcome{.until = phase_.start});
  const std::size_t used = whole_.count - cut.readings;
  const double watts = held_w_.value_or((whole_.watts - cut.sum_w) / static_cast<double>(used));
  return {.watts = watts,
          .whole_phase_w = between_marks_.count > 0
                               ? between_marks_.watts / static_cast<double>(between_marks_.count)
                               : watts,
          .readings_used = used,
          .used_from = cut.until,
          .has_settled = warm_up ? std::optional(cut.has_settled) : std::nullopt};
}

}  // namespace wattbench
