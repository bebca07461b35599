#include "analysis/phases/cpu_share.hpp"

#include <algorithm>

#include "analysis/stats/statistics.hpp"
#include "domain/campaign/condition.hpp"

namespace wattbench {

void estimate_cpu_shares(Results& results) {
  const auto loads_only_cores = [](const ProfileRow& row) {
    return row.loads.size() == 1 && row.loads.front().part == LoadedPart::cores;
  };
  // Kinds of CPU load differ in their watts, so the curve is that of the first.
  std::optional<std::string> kind;
  std::vector<Point> curve{{0, 0}};
  for (const ProfileRow& row : results.profile) {
    const bool is_cpu =
        loads_only_cores(row) && kind.value_or(row.loads.front().kind) == row.loads.front().kind;
    if ((is_cpu || row.condition == awake_condition) && row.cpu_cores > 0 && row.rise_w &&
        std::ranges::count(curve, *row.cpu_cores, &Point::x) == 0) {
      kind = is_cpu ? row.loads.front().kind : kind;
      curve.push_back({*row.cpu_cores, *row.rise_w});
    }
  }
  std::ranges::sort(curve, {}, &Point::x);
  for (ProfileRow& row : results.profile) {
    if (kind && row.cpu_cores && row.rise_w && !is_baseline(row.loads) && !loads_only_cores(row)) {
      row.cpu_share_w = interpolate(curve, *row.cpu_cores);
    }
  }
}

}  // namespace wattbench
