#include "analysis/phases/cpu_share.hpp"

#include <algorithm>

#include "analysis/stats/statistics.hpp"
#include "domain/campaign/condition.hpp"

namespace wattbench {

void estimate_cpu_shares(Results& results) {
  // Kinds of CPU load differ in their watts, so the curve is that of the first.
  std::optional<std::string> kind;
  std::vector<Point> curve{{0, 0}};
  for (const ProfileRow& row : results.profile) {
    const LoadName name = split_load_name(row.condition);
    const bool is_on_curve = row.condition == awake_condition ||
                             (name.component == "cpu" && kind.value_or(name.kind) == name.kind);
    if (is_on_curve && row.cpu_cores > 0 && row.rise_w &&
        std::ranges::count(curve, *row.cpu_cores, &Point::x) == 0) {
      kind = name.component == "cpu" ? name.kind : kind;
      curve.push_back({*row.cpu_cores, *row.rise_w});
    }
  }
  std::ranges::sort(curve, {}, &Point::x);
  for (ProfileRow& row : results.profile) {
    if (kind && row.cpu_cores && row.rise_w && !is_baseline(row.condition) &&
        split_load_name(row.condition).component != "cpu") {
      row.cpu_share_w = interpolate(curve, *row.cpu_cores);
    }
  }
}

}  // namespace wattbench
