#pragma once

#include <optional>
#include <string>
#include <vector>

#include "report/html/subject.hpp"

namespace wattbench::report {

/// How hard a load worked: what it reported or, for one that was imported, what its name says.
struct LoadLevel {
  double value = 0;
  std::string unit;

  /// A percentage is other work on each machine.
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

/// The rows that have no verdict of their own: the baselines first, then the loads.
std::vector<const ProfileRow*> lone_rows(const Results& results);

/// The rows of its loads that have a rise.
std::vector<const ProfileRow*> rising_rows(const Results& results);

/// Of those, the largest of each family of loads.
std::vector<const ProfileRow*> largest_rises(const Results& results);

}  // namespace wattbench::report
