#include "analysis/profile.hpp"

#include <cmath>

#include "analysis/statistics.hpp"
#include "core/condition.hpp"

namespace wattbench {

namespace {

void describe_load(ProfileRow& row, const std::vector<LoadReport>& reports) {
  if (reports.empty()) {
    return;
  }
  if (const double elapsed_s =
          mean_by(reports, [](const LoadReport& report) { return report.elapsed.count(); });
      elapsed_s > 0) {
    row.cpu_cores =
        mean_by(reports, [](const LoadReport& report) { return report.cpu_time.count(); }) / elapsed_s;
  }
  if (!reports.front().rate_unit.empty() && !is_baseline(row.condition)) {
    row.rate = mean_by(reports, &LoadReport::rate);
    row.rate_unit = reports.front().rate_unit;
    row.share = reports.front().asked_share;
  }
}

}  // namespace

std::vector<ProfileRow> profile_of(const Observations& observations, const std::string& baseline,
                                   std::optional<double> meter_accuracy) {
  const ConditionRecord* base = observations.find(baseline);
  std::vector<ProfileRow> rows;
  for (const std::string& condition : observations.conditions()) {
    const ConditionRecord& record = *observations.find(condition);
    const ByBlock block_w = record.watts();
    ProfileRow row{.condition = condition,
                   .watts = mean_of(block_w),
                   .interval = interval_95(values_of(block_w), observations.rounding_w(record)),
                   .whole_phase_w = mean_by(record.runs(), &PhasePower::whole_phase_w),
                   .runs = record.runs().size(),
                   .warm_up = record.longest_warm_up(),
                   .block_w = block_w,
                   .rounding_w = observations.rounding_w(record)};
    for (const PhasePower& run : record.runs()) {
      if (run.has_settled) {
        row.has_settled = row.has_settled.value_or(true) && *run.has_settled;
      }
    }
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
    describe_load(row, record.reports_of(condition));
    rows.push_back(std::move(row));
  }
  return rows;
}

}  // namespace wattbench
