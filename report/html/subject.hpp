#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "domain/results/results.hpp"
#include "engine/evaluation/evaluation.hpp"
#include "report/html/figures/timeline.hpp"

namespace wattbench::report {

/// One campaign of a report, or a plain recording, whose results are empty.
struct Subject {
  /// Its host, and whatever more tells it from the others.
  std::string name;
  Results results;
  Timeline timeline;

  [[nodiscard]] const Campaign& campaign() const { return results.campaign; }
  [[nodiscard]] bool is_campaign() const { return campaign().id != 0; }
  [[nodiscard]] bool is_simulated() const { return campaign().simulated; }

  /// What a row of CSV starts with, under `csv_heading`.
  [[nodiscard]] std::vector<std::string> csv_row(const std::vector<std::string>& rest) const;
};

using Subjects = std::span<const Subject>;

bool any_simulated(Subjects subjects);

std::vector<std::string> csv_heading(const std::vector<std::string>& rest);

/// `among` is the number of campaigns that share the page's room for readings.
Subject read_campaign(Database& database, const Campaign& campaign, const SecondLook& look,
                      std::size_t among);
/// Nothing if the database has no recording.
std::optional<Subject> read_latest_recording(Database& database);

void name_subjects(std::span<Subject> subjects);

}  // namespace wattbench::report
