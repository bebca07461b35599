#pragma once

#include <optional>

#include "base/text/time.hpp"

namespace wattbench {

/// The key of the power that is derived from a meter's energy counter.
constexpr const char* counted_power_key = "counted_w";

/// Derives power from an energy counter, between one change of the counter and the next.
class CountedPower {
 public:
  /// Takes the counter's value as of a refresh. Returns the mean power since the counter last changed, if it
  /// has changed now and the time of that earlier change is known.
  std::optional<double> add(Instant refreshed, double energy_j) {
    if (energy_j == energy_j_) {
      return std::nullopt;
    }
    std::optional<double> watts;
    const bool has_risen = energy_j_ && energy_j > *energy_j_;
    if (has_risen && changed_ && refreshed > *changed_) {
      watts = (energy_j - *energy_j_) / to_seconds(refreshed - *changed_);
    }
    changed_ = has_risen ? std::optional(refreshed) : std::nullopt;
    energy_j_ = energy_j;
    return watts;
  }

  [[nodiscard]] bool would_fall_to(double energy_j) const { return energy_j_ && energy_j < *energy_j_; }
  [[nodiscard]] std::optional<Instant> changed() const { return changed_; }

 private:
  std::optional<double> energy_j_;
  std::optional<Instant> changed_;
};

}  // namespace wattbench
