#include "analysis/phases/profile.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "analysis/stats/statistics.hpp"
#include "domain/campaign/condition.hpp"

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
  if (!reports.front().rate_unit.empty() && !is_baseline(row.loads)) {
    row.rate = mean_by(reports, &LoadReport::rate);
    row.rate_unit = reports.front().rate_unit;
    row.share = reports.front().asked_share;
  }
}

}  // namespace

std::vector<ProfileRow> profile_of(const Observations& observations, const Results& results) {
  const ConditionRecord* base = observations.find(results.campaign.baseline);
  const double half_step_w = results.half_step_w();
  const auto rounding_of = [&](const ConditionRecord& record) {
    return half_step_w * record.values().rounding_share();
  };
  std::vector<ProfileRow> rows;
  for (const std::string& condition : observations.conditions()) {
    const ConditionRecord& record = *observations.find(condition);
    const ByBlock block_w = record.watts();
    const std::vector<double> means_w = values_of(block_w);
    ProfileRow row{.condition = condition,
                   .loads = record.loads(),
                   .watts = mean_of(block_w),
                   .whole_phase_w = mean_by(record.runs(), &PhasePower::whole_phase_w),
                   .runs = record.runs().size(),
                   .warm_up = record.longest_warm_up(),
                   .block_w = block_w,
                   .rounding_w = rounding_of(record)};
    row.interval =
        interval_of_amount(means_w, std::max(rounding_of(record), hidden_by_tie_w(means_w, half_step_w)));
    for (const PhasePower& run : record.runs()) {
      if (run.has_settled) {
        row.has_settled = row.has_settled.value_or(true) && *run.has_settled;
      }
    }
    if (results.meter.accuracy) {
      row.meter_uncertainty_w = std::abs(row.watts) * *results.meter.accuracy;
    }
    // Pairing by block takes slow drift out of the rise.
    const auto rises_w =
        base != nullptr ? values_of(combine(record.watts(), -1, base->watts())) : std::vector<double>{};
    if (!rises_w.empty()) {
      const double rounding_w =
          std::max(rounding_of(record) + rounding_of(*base), hidden_by_tie_w(rises_w, 2 * half_step_w));
      row.rise_w = mean_of(rises_w);
      row.rise_interval = interval_95(rises_w, base == &record ? 0 : rounding_w);
    }
    describe_load(row, record.reports_of(condition));
    rows.push_back(std::move(row));
  }
  return rows;
}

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
