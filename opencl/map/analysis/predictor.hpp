#pragma once

#include <span>
#include <vector>

#include "domain/training/ranking_model.hpp"
#include "opencl/map/analysis/neighbour_search.hpp"

namespace wattbench::mapping {

/// A model and its training rows, laid out for ranking.
class Predictor {
 public:
  /// There must be at least one training row.
  Predictor(Examples training, RankingModel model);

  /// `features` has all the features of the training set, in its order. The neighbours are rows of that set.
  [[nodiscard]] ProcessorRanking rank(std::span<const double> features) const;

  /// Returns the probability that each of these processors is the best of them.
  [[nodiscard]] std::vector<double> chances(const ProcessorRanking& ranking,
                                            std::span<const std::size_t> processors) const;

  [[nodiscard]] const std::vector<double>& fixed_log_costs() const { return fixed_; }
  [[nodiscard]] const RankingModel& model() const { return model_; }
  [[nodiscard]] const Examples& training() const { return training_; }

 private:
  Examples training_;
  RankingModel model_;
  std::vector<double> fixed_;
  Scaling scaling_;
  NeighbourSearch by_chosen_;
  NeighbourSearch by_all_;
};

}  // namespace wattbench::mapping
