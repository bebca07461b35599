#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "domain/results/results.hpp"
#include "domain/results/work_results.hpp"

namespace wattbench {

/// Formats watts to one decimal, or to two for a machine that draws under 20 W.
class WattFormat {
 public:
  explicit WattFormat(const Results& results)
      : decimals_(std::ranges::all_of(results.profile,
                                      [](const ProfileRow& row) { return std::abs(row.watts) < 20; })
                      ? 2
                      : 1) {}

  std::string operator()(std::optional<double> watts) const {
    if (!watts) {
      return "";
    }
    // Adding zero turns -0.0 into 0.0.
    const double scale = std::pow(10.0, decimals_);
    return fmt::format("{:.{}f}", std::round(*watts * scale) / scale + 0.0, decimals_);
  }

  std::string operator()(const std::optional<Interval>& range) const {
    return range ? interval_text(*range, decimals_) : "";
  }

 private:
  int decimals_;
};

inline std::string simulated_tag(const Results& results) {
  return results.campaign.simulated ? " (SIMULATED)" : "";
}

}  // namespace wattbench
