#include "analysis/phases/drift.hpp"

#include <array>

#include "analysis/stats/statistics.hpp"

namespace wattbench {

std::optional<Mean> drift_of(const Results& results) {
  const std::vector<ProfileRow>& profile = results.profile;
  ByBlock total_w = profile.empty() ? ByBlock{} : profile.front().block_w;
  for (std::size_t index = 1; index < profile.size(); ++index) {
    total_w = combine(total_w, 1, profile[index].block_w);
  }
  if (total_w.size() < 3) {
    return std::nullopt;
  }
  std::vector<Point> points;
  const double first = total_w.begin()->first;
  for (const auto& [block, watts] : total_w) {
    points.push_back(
        {(block - first) / (total_w.rbegin()->first - first), watts / static_cast<double>(profile.size())});
  }
  const Estimate slope = slope_of(points);
  // Blocks that lie exactly on a line show only that the meter's rounding hides their spread.
  const Interval interval = slope.interval_95();
  const double tie_w = hidden_by_tie_w(std::array{interval.low, interval.high}, 2 * results.half_step_w());
  return Mean{slope.value, slope.interval_95(tie_w)};
}

}  // namespace wattbench
