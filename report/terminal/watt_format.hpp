#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "base/text/text.hpp"
#include "domain/results/results.hpp"
#include "domain/results/work_results.hpp"

namespace wattbench {

inline std::string fixed_text(double value, int decimals) {
  // Adding zero turns -0.0 into 0.0.
  const double scale = std::pow(10.0, decimals);
  return fmt::format("{:.{}f}", std::round(value * scale) / scale + 0.0, decimals);
}

/// Formats watts to one decimal, or to two for a machine that draws under 20 W.
class WattFormat {
 public:
  explicit WattFormat(const Results& results)
      : decimals_(std::ranges::all_of(results.profile,
                                      [](const ProfileRow& row) { return std::abs(row.watts) < 20; })
                      ? 2
                      : 1) {}

  std::string operator()(std::optional<double> watts) const {
    return watts ? fixed_text(*watts, decimals_) : "";
  }

  std::string operator()(const std::optional<Interval>& range) const {
    return range ? interval_text(*range, decimals_) : "";
  }

  [[nodiscard]] int decimals() const { return decimals_; }

 private:
  int decimals_;
};

/// Says where a model's watts come from and how far they may be off, as a clause.
inline std::string statement_on_estimates(const Results& results) {
  return "a power model estimated the watts from activity counters" +
         (results.model_error() > 0
              ? fmt::format(", and its stated error of {:.2g} % is included in the intervals",
                            100 * results.model_error())
              : "");
}

/// Returns the words that follow a live estimate, which are empty for a meter's reading.
inline std::string remarks_on_estimate(std::optional<double> model_error,
                                       const std::vector<std::string>& beyond_seen) {
  return (model_error > 0 ? fmt::format(" +-{:.2g} %", 100 * *model_error) : "") +
         (beyond_seen.empty() ? "" : ", beyond what the model has seen of " + join(beyond_seen));
}

/// Says in a few words what the scale of a campaign's watts rests on.
inline std::string state_of_scale(const Results& results) {
  if (results.provenance().estimated) {
    return "estimated by a model";
  }
  return results.meter.scale_verified ? "scale verified" : "scale unverified";
}

}  // namespace wattbench
