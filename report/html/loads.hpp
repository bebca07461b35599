#pragma once

#include <optional>
#include <string>
#include <vector>

#include "report/html/subject.hpp"

namespace wattbench::report {

/// The level at which a load ran. An imported load reports none, so its level comes from its name.
struct LoadLevel {
  double value = 0;
  std::string unit;

  /// A percentage means a different amount of work on each machine.
  [[nodiscard]] bool is_absolute() const { return !unit.starts_with('%'); }
  [[nodiscard]] std::string text() const;
};

std::optional<LoadLevel> level_of(const ProfileRow& row);

/// "CPU", "NIC" and so on. Empty for a condition that is none of our loads, whatever an import calls it.
std::string component_of(const ProfileRow& row, const Campaign& campaign);

/// The catalogue's note on the row's load in brackets, such as " (not the NIC)". It is empty for most loads.
std::string note_on(const ProfileRow& row);

/// The row's name, followed by any note.
std::string load_label(const ProfileRow& row);

/// Returns the rows that have no verdict: the baselines first, then the loads.
std::vector<const ProfileRow*> lone_rows(const Results& results);

/// Returns the rows of single loads that have a rise.
std::vector<const ProfileRow*> rising_rows(const Results& results);

/// Returns the row with the largest rise in each family of loads.
std::vector<const ProfileRow*> largest_rises(const Results& results);

}  // namespace wattbench::report
