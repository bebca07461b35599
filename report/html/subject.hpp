#pragma once

#include <span>
#include <string>
#include <vector>

#include "domain/results/timeline.hpp"

namespace wattbench::report {

/// One campaign of a report, or a plain recording, whose results are empty.
struct Subject : ResultsWithTimeline {
  /// Its host, and whatever more tells it from the others.
  std::string name;

  [[nodiscard]] const Campaign& campaign() const { return results.campaign; }
  [[nodiscard]] bool is_campaign() const { return campaign().id != 0; }
  [[nodiscard]] bool is_simulated() const { return campaign().simulated; }
  /// Without steady phases, the mean and energy of the whole recording are results too.
  [[nodiscard]] bool is_summarised_whole() const { return campaign().traits().has_unsteady_phases; }

  /// What a row of CSV starts with, under `csv_heading`.
  [[nodiscard]] std::vector<std::string> csv_row(const std::vector<std::string>& rest) const;
};

using Subjects = std::span<const Subject>;

bool any_simulated(Subjects subjects);

std::vector<std::string> csv_heading(const std::vector<std::string>& rest);

void name_subjects(std::span<Subject> subjects);

}  // namespace wattbench::report
