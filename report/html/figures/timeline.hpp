#pragma once

#include <optional>
#include <string>
#include <vector>

#include "domain/results/results.hpp"
#include "report/html/figures/trace.hpp"

namespace wattbench::report {

struct TimelinePhase {
  /// The readings that are drawn between these times make its watts.
  struct Counted {
    double from_s = 0;
    double until_s = 0;
    double watts = 0;
  };

  double start_s = 0;
  double end_s = 0;
  std::string condition;
  std::optional<int> block;
  std::optional<Counted> counted;
  /// Why it has no figure.
  std::string left_out;
};

struct Timeline {
  /// Nothing for a file whose times are no dates.
  std::optional<UtcTime> start;
  /// The campaign's own channel comes first.
  std::vector<Trace> traces;
  bool first_is_analysed = false;
  std::vector<TimelinePhase> phases;
  /// Power channels that have no trace: those that read zero throughout, and those past the most that are
  /// drawn.
  std::vector<std::string> at_zero;
  std::vector<std::string> not_drawn;
};

/// For a campaign's stretches or, with empty results, for plain recordings. Its traces share `most_points`.
Timeline read_timeline(Database& database, const std::vector<Stretch>& stretches, const Results& results,
                       std::size_t most_points);

/// "P1", with its source where that is not the first trace's.
std::string trace_name(const Timeline& timeline, const Trace& trace);

}  // namespace wattbench::report
