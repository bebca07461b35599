#include "engine/model/training_rows.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <optional>
#include <set>

#include "analysis/components/phase_activity.hpp"
#include "base/text/text.hpp"
#include "store/campaigns/phases.hpp"
#include "store/readings/activity.hpp"

namespace wattbench {
namespace {

std::string group_of(const Condition& condition) {
  std::vector<std::string> families;
  std::ranges::transform(condition.loads, std::back_inserter(families), &LoadSpec::family);
  std::ranges::sort(families);
  return families.empty() ? condition.name : join(families, "+");
}

std::optional<TrainingRow> steady_row(Database& database, const Phase& phase, const PhasePower& power) {
  const TimeSpan used{std::max(phase.span.start, power.used_from), phase.span.end};
  CounterValues activity = steady_activity(std::bind_front(load_activity, std::ref(database)), phase, used);
  if (activity.empty()) {
    return std::nullopt;
  }
  return TrainingRow{group_of(phase.condition), power.watts, std::move(activity)};
}

/// A task is not steady, so all of its activity counts. The row covers whole samples, and the energy is
/// extended to the same span with the power just before and after the task.
std::optional<TrainingRow> task_row(Database& database, const Phase& phase, const PhaseEnergy& energy) {
  const std::vector<ActivitySample> samples = load_activity(database, phase, phase.span);
  if (samples.empty() || samples.front().span.start > phase.span.start ||
      samples.back().span.end < phase.span.end) {
    return std::nullopt;
  }
  const TimeSpan covered{samples.front().span.start, samples.back().span.end};
  const double joules = energy.joules + energy.before_w * to_seconds(phase.span.start - covered.start) +
                        energy.after_w * to_seconds(covered.end - phase.span.end);
  return TrainingRow{phase.condition.name, joules / to_seconds(covered.length()),
                     mean_activity(samples, covered)};
}

}  // namespace

std::vector<TrainingRow> training_rows(Database& database, const Results& results) {
  std::map<std::int64_t, Phase> phases;
  for (Phase& phase : load_phases(database, results.campaign.id)) {
    const std::int64_t id = phase.id;
    phases.emplace(id, std::move(phase));
  }
  std::vector<TrainingRow> rows;
  std::set<std::int64_t> taken;
  const auto take = [&](std::int64_t phase_id, std::optional<TrainingRow> row) {
    if (taken.insert(phase_id).second && row && row->watts > 0) {
      rows.push_back(std::move(*row));
    }
  };
  for (const PhaseEnergy& energy : results.work.phases) {
    take(energy.phase_id, task_row(database, phases.at(energy.phase_id), energy));
  }
  for (const PhasePower& power : results.phases) {
    take(power.phase_id, steady_row(database, phases.at(power.phase_id), power));
  }
  return rows;
}

}  // namespace wattbench
