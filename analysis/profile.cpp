#include "analysis/profile.hpp"

#include <cmath>

#include "analysis/statistics.hpp"
#include "core/condition.hpp"

namespace wattbench {

std::vector<ProfileRow> profile_of(const Observations& observations, const std::string& baseline,
                                   std::optional<double> meter_accuracy) {
  const ConditionRecord* base = observations.find(baseline);
  std::vector<ProfileRow> rows;
  for (const std::string& condition : observations.conditions()) {
    const ConditionRecord& record = *observations.find(condition);
    const std::vector<double> watts = values_of(record.watts());
    ProfileRow row{.condition = condition,
                   .watts = mean_of(watts),
                   .interval = interval_95(watts, observations.rounding_w(record)),
                   .whole_phase_w = record.whole_phase_w(),
                   .runs = record.runs()};
    if (meter_accuracy) {
      row.meter_uncertainty_w = std::abs(row.watts) * *meter_accuracy;
    }
    // Pairing by block takes slow drift out of the rise.
    const auto rises_w =
        base != nullptr ? values_of(combine(record.watts(), -1, base->watts())) : std::vector<double>{};
    if (!rises_w.empty()) {
      const double rounding_w =
          base == &record ? 0 : observations.rounding_w(record) + observations.rounding_w(*base);
      row.rise_w = mean_of(rises_w);
      row.rise_interval = interval_95(rises_w, rounding_w);
    }
    if (const auto reports = record.reports_of(condition);
        !reports.empty() && !reports.front().rate_unit.empty() && !is_baseline(condition)) {
      row.rate = mean_by(reports, &LoadReport::rate);
      row.rate_unit = reports.front().rate_unit;
    }
    rows.push_back(std::move(row));
  }
  return rows;
}

}  // namespace wattbench
