#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "domain/activity/activity.hpp"
#include "domain/meter/source_info.hpp"
#include "domain/results/interval.hpp"

namespace wattbench {

/// The rows of a breakdown that belong to no component.
namespace breakdown_row {
constexpr std::string_view idle = "idle";
/// The one-off cost of leaving idle, which does not grow with the work.
constexpr std::string_view waking = "waking";
/// What the meter read, minus all the other rows.
constexpr std::string_view unexplained = "unexplained";
}  // namespace breakdown_row

/// One observation to fit a model to: the mean power and activity over the same time.
struct TrainingRow {
  /// The workload. All its rows are held out together.
  std::string group;
  double watts = 0;
  CounterValues inputs;
};

/// One summand of a model: a rising, piecewise linear function of the product of its inputs.
struct ModelTerm {
  struct Knot {
    double input = 0;
    double watts = 0;
  };

  /// The names of one counter, or of two.
  std::vector<std::string> inputs;
  /// The row of a breakdown that these watts go to: `waking`, a component such as "gpu", or components that
  /// the counters cannot tell apart, such as "cpu+memory".
  std::string component;
  /// At least two knots, in rising order of their inputs. The curve is level before its first knot, and its
  /// last segment goes on beyond the last.
  std::vector<Knot> curve;
};

/// The parts of a machine that decide its power, such as "cpu" and "gpu.0", each with a description.
using Hardware = std::map<std::string, std::string>;

/// Estimates one machine's watts from its activity counters.
struct PowerModel {
  double idle_w = 0;
  std::vector<ModelTerm> terms;
  /// The values that each input took during the fit, including the inputs that no term uses.
  std::map<std::string, Interval> seen;

  /// Errors on whole workloads that were held out of the fit, as shares of the measured watts. The stated
  /// error is the bound that at least nine in ten new workloads are expected to keep.
  double mean_error = 0;
  double worst_error = 0;
  double stated_error = 0;
  std::vector<std::string> groups;

  /// This is empty for a model that was fitted to a table, whose machine is unknown.
  Hardware hardware;
  std::string host;
  /// What the meter of the fit measured, which is therefore what the model estimates.
  SourceInfo meter;
  std::string covers;
  /// The meter of the fit was the virtual one.
  bool simulated = false;

  /// The power limit that the fit ran into, if it ran into one. No estimate exceeds it.
  std::optional<double> cap_w;
  /// The workload that had the worst error.
  std::string worst_group;
};

struct ComponentPower {
  std::string component;
  double watts = 0;
};

struct PowerEstimate {
  double watts = 0;
  /// These are `idle`, `waking` and each of the model's components, in that order. They sum to `watts`.
  std::vector<ComponentPower> components;
  /// The watts of each of the model's terms, in the model's order.
  std::vector<double> term_w;
  /// The counters whose values lie well beyond those of the fit.
  std::vector<std::string> beyond_seen;
};

}  // namespace wattbench
