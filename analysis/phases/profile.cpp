#include "analysis/phases/profile.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>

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

/// Whether the machine's noise carries its readings across the meter's steps, so that rounding averages out.
/// One condition of an adaptive campaign has too few readings to show that, but all of them together do.
bool is_dithered(const Observations& observations, const std::vector<std::string>& conditions) {
  const double commonest_share = mean_by(conditions, [&](const std::string& condition) {
    const ValueCounts& values = observations.find(condition)->values();
    return static_cast<double>(std::ranges::max(std::views::values(values.counts()))) /
           static_cast<double>(values.total());
  });
  // With a noise of a tenth of a step this share is 0.92 on average, and it varies by 0.15 between
  // conditions.
  return commonest_share < 0.92 - 2 * 0.15 / std::sqrt(static_cast<double>(conditions.size()));
}

/// How far rounding may have moved a condition's mean, as a share of half a step.
double rounding_share_of(const ValueCounts& values, bool is_known_dithered) {
  constexpr std::size_t telling_readings = 20;
  if (!is_known_dithered) {
    return values.rounding_share();
  }
  return values.total() >= telling_readings && values.is_stuck() ? 1 : 0;
}

/// What must be added to each side of the t interval of these values, for the rounding that their spread
/// hides.
double hidden_rounding_w(std::span<const double> values_w, double least_deviation_w, double most_rounding_w) {
  if (least_deviation_w == 0 || values_w.size() < 2) {
    return hidden_by_tie_w(values_w, most_rounding_w);
  }
  constexpr double least_errors = 1.5;
  return std::max(0.0, least_errors * least_deviation_w / std::sqrt(static_cast<double>(values_w.size())) -
                           estimate_of(values_w).reach(0.025));
}

ProfileRow row_of(const std::string& condition, const ConditionRecord& record, const Results& results,
                  bool is_known_dithered) {
  const double half_step_w = results.half_step_w();
  ProfileRow row{.condition = condition,
                 .loads = record.loads(),
                 .whole_phase_w = mean_by(record.runs(), &PhasePower::whole_phase_w),
                 .runs = record.runs().size(),
                 .warm_up = record.longest_warm_up(),
                 .block_w = record.watts(),
                 .rounding_w = half_step_w * rounding_share_of(record.values(), is_known_dithered)};
  const std::vector<double> means_w = values_of(row.block_w);
  row.watts = mean_of(means_w);
  if (results.campaign.is_adaptive) {
    // A rounding error is spread evenly over one step, so its variance is a twelfth of the step's square.
    row.least_deviation_w = std::sqrt(
        2 * half_step_w * results.resolution_w / 12 /
        mean_by(record.runs(), [](const PhasePower& run) { return static_cast<double>(run.readings_used); }));
  }
  row.interval = interval_of_amount(
      means_w, std::max(row.rounding_w, hidden_rounding_w(means_w, row.least_deviation_w, half_step_w)));
  for (const PhasePower& run : record.runs()) {
    if (run.has_settled) {
      row.has_settled = row.has_settled.value_or(true) && *run.has_settled;
    }
  }
  if (results.meter.accuracy) {
    row.meter_uncertainty_w = std::abs(row.watts) * *results.meter.accuracy;
  }
  describe_load(row, record.reports_of(condition));
  return row;
}

/// Pairing by block takes slow drift out of the rise.
void find_rise(ProfileRow& row, const ProfileRow& base, double half_step_w) {
  const std::vector<double> rises_w = values_of(combine(row.block_w, -1, base.block_w));
  if (rises_w.empty()) {
    return;
  }
  const double hidden_w =
      hidden_rounding_w(rises_w, std::hypot(row.least_deviation_w, base.least_deviation_w), 2 * half_step_w);
  row.rise_w = mean_of(rises_w);
  row.rise_interval =
      interval_95(rises_w, &base == &row ? 0 : std::max(row.rounding_w + base.rounding_w, hidden_w));
}

/// A GPU's loads go on beside `awake.gpu` when no verdict needs `idle` any more, because the card would have
/// to fall asleep for it. Their rise is then the sum of two steps, so that those blocks count too.
void find_rise_in_steps(ProfileRow& row, const ProfileRow& awake, const ProfileRow& base) {
  const ByBlock above_w = combine(row.block_w, -1, awake.block_w);
  const ByBlock below_w = combine(base.block_w, -1, awake.block_w);
  if (below_w.size() > 1 && above_w.size() > combine(row.block_w, -1, base.block_w).size() &&
      above_w.size() > 1) {
    const Estimate rise = difference_of(estimate_of(values_of(above_w)), estimate_of(values_of(below_w)));
    row.rise_w = rise.value;
    row.rise_interval = rise.interval_95(row.rounding_w + base.rounding_w);
  }
}

}  // namespace

std::vector<ProfileRow> profile_of(const Observations& observations, const Results& results) {
  const std::vector<std::string> conditions = observations.conditions();
  const bool is_adaptive = results.campaign.is_adaptive;
  const bool is_known_dithered = is_adaptive && !conditions.empty() && is_dithered(observations, conditions);
  std::vector<ProfileRow> rows;
  rows.reserve(conditions.size());
  for (const std::string& condition : conditions) {
    rows.push_back(row_of(condition, *observations.find(condition), results, is_known_dithered));
  }
  const auto base = std::ranges::find(rows, results.campaign.baseline, &ProfileRow::condition);
  if (base == rows.end()) {
    return rows;
  }
  for (ProfileRow& row : rows) {
    find_rise(row, *base, results.half_step_w());
    if (is_adaptive && !is_baseline(row.loads) && std::ranges::all_of(row.loads, &LoadSpec::is_on_gpu)) {
      if (const auto awake =
              std::ranges::find(rows, row.loads.front().waking_baseline, &ProfileRow::condition);
          awake != rows.end()) {
        find_rise_in_steps(row, *awake, *base);
      }
    }
  }
  return rows;
}

void include_creep_error(const CreepFit& fit, const Observations& observations, Results& results) {
  for (ProfileRow& row : results.profile) {
    row.creep_error_w = (fit.creep.interval.high - fit.creep.share) *
                        mean_by(observations.find(row.condition)->runs(),
                                [&](const PhasePower& run) { return fit.lead_w.at(run.phase_id); });
  }
  const ProfileRow& base = *results.find(results.campaign.baseline);
  for (ProfileRow& row : results.profile) {
    row.interval = with_independent_error(row.interval, row.watts, row.creep_error_w);
    row.rise_interval = with_independent_error(row.rise_interval, row.rise_w.value_or(0),
                                               row.creep_error_w - base.creep_error_w);
  }
}

void find_work_of_waking_baselines(Results& results) {
  const ProfileRow* awake = results.find(std::string(awake_condition));
  if (awake == nullptr || !awake->cpu_cores) {
    return;
  }
  // The line from `awake` to a load that does hardly more would be mostly noise.
  const double least_cores = 3 * *awake->cpu_cores;
  const ProfileRow* lightest = nullptr;
  for (const ProfileRow& row : results.profile) {
    if (row.loads.size() == 1 && row.loads.front().part == LoadedPart::cores && row.cpu_cores > least_cores &&
        (lightest == nullptr || row.cpu_cores < lightest->cpu_cores)) {
      lightest = &row;
    }
  }
  const ByBlock above_w = lightest != nullptr ? combine(lightest->block_w, -1, awake->block_w) : ByBlock{};
  if (above_w.empty()) {
    return;
  }
  const double work_w = mean_of(above_w) * *awake->cpu_cores / (*lightest->cpu_cores - *awake->cpu_cores);
  for (ProfileRow& row : results.profile) {
    if (!row.loads.empty() && is_baseline(row.loads) && row.condition != results.campaign.baseline) {
      row.own_work_w = work_w;
    }
  }
}

std::optional<Mean> drift_of(const Results& results) {
  // In an adaptive campaign, only the conditions that ran most often reach from its first block to its last.
  std::size_t least_blocks = 0;
  for (const ProfileRow& row : results.profile) {
    least_blocks = std::max(least_blocks, results.campaign.is_adaptive ? row.block_w.size() : 0);
  }
  ByBlock total_w;
  double conditions = 0;
  for (const ProfileRow& row : results.profile) {
    if (row.block_w.size() >= least_blocks) {
      total_w = conditions == 0 ? row.block_w : combine(total_w, 1, row.block_w);
      ++conditions;
    }
  }
  if (total_w.size() < 3) {
    return std::nullopt;
  }
  std::vector<Point> points;
  const double first = total_w.begin()->first;
  for (const auto& [block, watts] : total_w) {
    points.push_back({(block - first) / (total_w.rbegin()->first - first), watts / conditions});
  }
  const Estimate slope = slope_of(points);
  // Blocks that lie exactly on a line show only that the meter's rounding hides their spread.
  const Interval interval = slope.interval_95();
  const double tie_w = hidden_by_tie_w(std::array{interval.low, interval.high}, 2 * results.half_step_w());
  return Mean{slope.value, slope.interval_95(tie_w)};
}

}  // namespace wattbench
