#include "report/breakdown_words.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text/text.hpp"
#include "report/terminal/watt_format.hpp"

namespace wattbench {
namespace {

/// Whether the operating point has a load whose use of the CPU belongs in the CPU's row.
bool has_other_component(const OperatingPoint& point, const Results& results) {
  return std::ranges::any_of(point.components, [&](const BreakdownRow& row) {
    return std::ranges::any_of(row.loads, [&](const std::string& name) {
      const LoadedPart part = results.find(name)->loads.front().part;
      return part != LoadedPart::cores && part != LoadedPart::unknown;
    });
  });
}

}  // namespace

std::string share_text(double share) { return fixed_text(100 * share, 1) + " %"; }

std::string loads_behind(const BreakdownRow& row, const Results& results) {
  std::vector<std::string> labels;
  labels.reserve(row.loads.size());
  for (const std::string& name : row.loads) {
    const std::string& note = results.find(name)->loads.front().note;
    labels.push_back(note.empty() ? name : fmt::format("{} ({})", name, note));
  }
  return join(labels);
}

std::vector<std::string> notes_on_operating_point(const Results& results) {
  const OperatingPoint& point = results.operating_point.value();
  std::vector<std::string> notes;
  if (!point.is_measured) {
    notes.emplace_back(
        "These loads never ran all together, so the total is the sum of the rows and not a reading.");
  }
  if (has_other_component(point, results) && results.campaign.channel.info.sees_cpu()) {
    notes.emplace_back(point.cpu_time_from == CpuTimeFrom::none
                           ? "No CPU load was seen to keep enough threads busy to give the watts of each, so "
                             "each load's row includes its use of the CPU."
                           : "The row cpu includes the CPU time that the other components' loads use.");
  }
  if (!point.is_waking_measured) {
    notes.emplace_back("No waking baseline was measured, so the cost of waking is inside the loads' rows.");
  }
  return notes;
}

std::string note_on_model(const Results& results) {
  const ModelSummary& model = results.work.model.value();
  return fmt::format(
      "A power model estimated the joules by component from activity counters, and unexplained is what the "
      "meter read beyond them. On workloads that it had not seen, the model's mean error was {} of the "
      "total, "
      "and its stated error is {}.{}",
      share_text(model.mean_error), share_text(model.stated_error),
      model.simulated ? " It was fitted to the virtual meter, so the components are SIMULATED." : "");
}

Provenance provenance_of_task_components(const Results& results) {
  return {.simulated = results.campaign.simulated || results.work.model.value().simulated, .estimated = true};
}

}  // namespace wattbench
