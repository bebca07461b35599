#pragma once

#include <algorithm>
#include <optional>
#include <string>

namespace wattbench {

/// A closed range, such as a confidence interval or the extent of a plot's axis.
struct Interval {
  double low = 0;
  double high = 0;

  [[nodiscard]] bool contains(double value) const { return low <= value && value <= high; }
  [[nodiscard]] Interval divided_by(double divisor) const { return {low / divisor, high / divisor}; }

  /// Widens the range until it contains the value.
  void include(double value) { *this = {std::min(low, value), std::max(high, value)}; }
  void include(const std::optional<Interval>& other) {
    if (other) {
      include(other->low);
      include(other->high);
    }
  }
};

/// A mean over blocks, or a difference or ratio of such means. A single block gives no 95 % interval.
struct Mean {
  double value = 0;
  std::optional<Interval> interval;
};

/// Formats an interval as "2.85 to 2.95". Ends that would round to the same number are rounded outward
/// instead, and a positive lower end gets as many decimals as it needs to stay above zero.
std::string interval_text(Interval interval, int decimals);

}  // namespace wattbench
