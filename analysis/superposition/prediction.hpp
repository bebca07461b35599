#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/text/quantity.hpp"
#include "domain/results/results.hpp"

namespace wattbench {

/// Where a load lies among the levels at which its family was measured alone.
struct Placement {
  struct Level {
    double level = 0;
    const ProfileRow* row = nullptr;
  };

  /// Rising, and in the unit in which the load's own level is written.
  std::vector<Level> measured;
  double level = 0;

  [[nodiscard]] bool is_outside() const;
};

/// Throws InputError if the campaign says nothing about such a load.
Placement place(const LoadSpec& load, const std::vector<const ProfileRow*>& alone);

/// A measured condition, with the prediction of a model that was fitted without it.
struct HeldOut {
  std::string condition;
  double measured_w = 0;
  double predicted_w = 0;
};

struct Prediction {
  std::string mix;
  double watts = 0;
  /// This covers the spread between blocks and the held-out error. A single block gives no interval.
  std::optional<Interval> interval;
  /// Each way in which the mix lies beyond what was measured.
  std::vector<std::string> extrapolations;
};

/// Predicts the watts of any mix of a campaign's loads, with a power model whose inputs are the loads'
/// levels. Its terms are a curve through each load's levels, the costs of waking, and for each pair of loads
/// an interaction in proportion to both their rises.
class MixPredictor {
 public:
  /// The results must outlive the model. Throws InputError if they have no baseline.
  explicit MixPredictor(const Results& results);

  /// Throws InputError for a load that was not measured.
  [[nodiscard]] Prediction predict(const Condition& mix) const;

  /// Every combination is held out in turn, and so is every level that lies between two others.
  [[nodiscard]] const std::vector<HeldOut>& held_out() const { return held_out_; }
  /// Returns the root mean square of the relative errors, if any condition was held out.
  [[nodiscard]] std::optional<double> held_out_error() const;

 private:
  const Results& results_;
  std::vector<HeldOut> held_out_;
};

}  // namespace wattbench
