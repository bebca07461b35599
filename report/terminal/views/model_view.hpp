#pragma once

#include <string>
#include <vector>

#include "analysis/power-model/fit.hpp"
#include "domain/activity/power_model.hpp"

namespace wattbench {

/// What a term costs, in amounts that people quote.
struct QuotedCost {
  /// The amount in words, such as "busy core" or "100 MB/s read". It is empty for a one-off cost.
  std::string amount;
  /// The watts for that amount: over the whole curve, and in its first and last segments.
  double mean_w = 0;
  double first_w = 0;
  double last_w = 0;
  /// The watts at the curve's last knot, which is the most activity that the fit saw.
  double most_w = 0;
};

QuotedCost quoted_cost_of(const ModelTerm& term);

void print_model(const PowerModel& model);

/// The errors of one machine's groups. The machine has no name if the table has only one.
struct MachineErrors {
  std::string machine;
  std::vector<GroupError> groups;
};

/// Summarises the groups of all the machines, each with the same weight.
struct ErrorSummary {
  double mean_error = 0;
  double worst_error = 0;
};

ErrorSummary summary_of(const std::vector<MachineErrors>& machines);

void print_model_errors(const std::vector<MachineErrors>& machines);

}  // namespace wattbench
