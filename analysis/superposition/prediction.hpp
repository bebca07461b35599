#pragma once

#include <optional>
#include <string>
#include <vector>

#include "domain/results/results.hpp"

namespace wattbench {

/// A condition that was measured, and what the model says of it when fitted without it.
struct HeldOut {
  std::string condition;
  double measured_w = 0;
  double predicted_w = 0;
};

struct Prediction {
  std::string mix;
  double watts = 0;
  /// The spread between blocks and the error on what was held out, together. Nothing with one block.
  std::optional<Interval> interval;
  /// Each way in which the mix lies beyond what was measured.
  std::vector<std::string> extrapolations;
};

/// Watts for any mix of a campaign's loads: a line through each load's levels, the cost of waking once, and
/// for each pair of loads an interaction in proportion to both their rises.
class PowerModel {
 public:
  /// The results must outlive it. Throws InputError if they have no baseline.
  explicit PowerModel(const Results& results);

  /// Throws InputError for a load that was not measured.
  [[nodiscard]] Prediction predict(const Condition& mix) const;

  /// Every combination, and every level between two others.
  [[nodiscard]] const std::vector<HeldOut>& held_out() const { return held_out_; }
  /// The root mean square of their errors, as a share. Nothing if there are none.
  [[nodiscard]] std::optional<double> held_out_error() const;

 private:
  const Results& results_;
  std::vector<HeldOut> held_out_;
};

}  // namespace wattbench
