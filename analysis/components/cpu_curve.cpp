#include "analysis/components/cpu_curve.hpp"

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <utility>

#include "analysis/stats/statistics.hpp"

namespace wattbench {
namespace {

/// The slope between two levels that are closer than this would be mostly noise. `awake` keeps 0.05 busy.
constexpr double least_threads_between_knots = 0.04;

/// If the baseline's runs differ by more than this, other programs came and went. The machine's counts then
/// say less about a load than its own CPU time does.
constexpr double most_spread_of_baseline_threads = 0.5;

bool is_cpu_load(const ProfileRow& row) {
  return row.loads.size() == 1 && row.loads.front().part == LoadedPart::cores;
}

/// Returns the whole machine's busy threads under the baseline and under each single load, over the time that
/// their watts are from. It returns nothing unless it has them all, because they are compared with each
/// other.
std::map<std::string, double> counted_threads(const Results& results, std::span<const Phase> phases,
                                              const ActivityReader& read_activity) {
  std::map<std::int64_t, Instant> used_from;
  for (const PhasePower& power : results.phases) {
    used_from[power.phase_id] = power.used_from;
  }
  const std::string counter = counter_name("cpu", "", "busy_threads");
  std::map<std::string, std::vector<double>> runs;
  for (const Phase& phase : phases) {
    const bool is_in_profile = phase.block.has_value() == (results.blocks > 0);
    if (is_in_profile && phase.condition.loads.size() <= 1 && used_from.contains(phase.id)) {
      std::vector<double>& counts = runs[phase.condition.name];
      const CounterValues activity =
          steady_activity(read_activity, phase, {used_from.at(phase.id), phase.span.end});
      if (activity.contains(counter)) {
        counts.push_back(activity.at(counter));
      }
    }
  }
  std::map<std::string, double> threads;
  for (const auto& [condition, counts] : runs) {
    if (counts.empty() ||
        (condition == results.campaign.baseline &&
         std::ranges::max(counts) - std::ranges::min(counts) > most_spread_of_baseline_threads)) {
      return {};
    }
    threads[condition] = mean_of(counts);
  }
  return threads;
}

/// On a machine with no core to spare, a load takes its time from other programs, and the machine's count
/// hardly rises. That count then says less about a load than its own CPU time does.
bool counts_show_cpu_loads(const std::map<std::string, double>& threads, const Results& results) {
  constexpr double least_share_shown = 0.75;
  const auto baseline = threads.find(results.campaign.baseline);
  if (baseline == threads.end()) {
    return false;
  }
  double own = 0;
  double shown = 0;
  for (const ProfileRow& row : results.profile) {
    if (is_cpu_load(row) && row.cpu_cores && threads.contains(row.condition)) {
      own += *row.cpu_cores;
      shown += threads.at(row.condition) - baseline->second;
    }
  }
  return shown >= least_share_shown * own;
}

}  // namespace

CpuCurve::CpuCurve(const Results& results, std::span<const Phase> phases, const ActivityReader& read_activity)
    : baseline_(*results.find(results.campaign.baseline)) {
  const bool has_levels =
      results.campaign.channel.info.sees_cpu() && std::ranges::any_of(results.profile, is_cpu_load);
  if (has_levels) {
    threads_ = counted_threads(results, phases, read_activity);
  }
  if (!counts_show_cpu_loads(threads_, results)) {
    time_from_ = CpuTimeFrom::loads;
    threads_ = {{baseline_.condition, 0}};
    for (const ProfileRow& row : results.profile) {
      if (row.cpu_cores) {
        threads_[row.condition] = *row.cpu_cores;
      }
    }
  }
  const ProfileRow* awake = results.find(std::string(awake_condition));
  knots_ = {awake != nullptr && awake->rise_w ? Knot{busy_threads(*awake).value_or(0), rise_under(*awake)}
                                              : Knot{}};
  // Kinds of CPU load differ in their watts, so the curve is that of the first kind with the most levels.
  for (const ProfileRow& row : results.profile) {
    if (has_levels && is_cpu_load(row)) {
      if (auto knots = knots_of_kind(results, row.loads.front().kind); knots.size() > knots_.size()) {
        knots_ = std::move(knots);
      }
    }
  }
}

std::vector<CpuCurve::Knot> CpuCurve::knots_of_kind(const Results& results, const std::string& kind) const {
  std::vector<Knot> levels;
  for (const ProfileRow& row : results.profile) {
    if (is_cpu_load(row) && row.loads.front().kind == kind && row.rise_w && busy_threads(row)) {
      levels.push_back({*busy_threads(row), rise_under(row)});
    }
  }
  std::ranges::stable_sort(levels, {}, &Knot::threads);
  std::vector<Knot> knots{knots_.front()};
  for (const Knot& level : levels) {
    if (level.threads >= knots.back().threads + least_threads_between_knots) {
      knots.push_back(level);
    }
  }
  return knots;
}

std::optional<double> CpuCurve::busy_threads(const ProfileRow& row) const {
  const auto found = threads_.find(row.condition);
  if (found == threads_.end()) {
    return std::nullopt;
  }
  return std::max(0.0, found->second - threads_.at(baseline_.condition));
}

WeightedSum CpuCurve::rise_at(double threads) const {
  if (knots_.size() == 1) {
    return knots_.front().rise;
  }
  const auto high =
      std::ranges::lower_bound(knots_.begin() + 1, knots_.end() - 1, threads, {}, &Knot::threads);
  const auto low = std::prev(high);
  return low->rise + (high->rise - low->rise) * ((threads - low->threads) / (high->threads - low->threads));
}

WeightedSum CpuCurve::rise_under(const ProfileRow& row) const {
  return WeightedSum(row) - WeightedSum(baseline_);
}

}  // namespace wattbench
