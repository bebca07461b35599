#pragma once

#include <span>
#include <string>
#include <vector>

#include "domain/results/timeline.hpp"

namespace wattbench::report {

/// One campaign of a report, or a plain recording, whose results are empty.
struct Subject : ResultsWithTimeline {
  /// The host's name, with whatever else is needed to tell this subject from the others.
  std::string name;

  [[nodiscard]] const Campaign& campaign() const { return results.campaign; }
  [[nodiscard]] bool is_campaign() const { return campaign().id != 0; }
  [[nodiscard]] bool is_simulated() const { return campaign().simulated; }
  /// Without steady phases, the mean and energy of the whole recording are results too.
  [[nodiscard]] bool is_summarised_whole() const { return campaign().traits().has_unsteady_phases; }

  /// Prepends the cells that identify the campaign, to match `csv_heading`.
  [[nodiscard]] std::vector<std::string> csv_row(std::vector<std::string> cells) const;
};

using Subjects = std::span<const Subject>;

bool any_simulated(Subjects subjects);

std::vector<std::string> csv_heading(std::vector<std::string> titles);

void name_subjects(std::span<Subject> subjects);

}  // namespace wattbench::report
