#pragma once

#include <cstdint>
#include <vector>

#include "opencl/map/analysis/scaling.hpp"
#include "opencl/map/analysis/score.hpp"
#include "opencl/map/model/processor_ranking.hpp"

// Validation within the training rows, by which selection and every parameter are settled.
namespace wattbench::mapping {

/// What a trial may not see.
enum class Hidden : std::uint8_t { row, program };

/// A training row that is ranked from the others.
struct Trial {
  std::size_t example = 0;
  Hidden hidden = Hidden::row;
  /// These are of the rows that it may see.
  std::vector<double> fixed;
  double novelty = 0;
  std::vector<Neighbour> neighbours;
};

using Trials = std::vector<Trial>;

/// The training rows, scaled.
struct TrainingPart {
  const Examples& examples;
  std::vector<Point> points;
  std::vector<std::size_t> varying;
};

/// One for each row that leaves something to see or, where there are many, for a sample of them.
Trials plan_trials(const TrainingPart& part, Hidden hidden);

void find_neighbours(const TrainingPart& part, const std::vector<std::size_t>& features, std::size_t count,
                     Trials& trials);

/// From its first `neighbours`, shrunk toward its fixed order.
std::vector<double> expected_in(const Examples& examples, const Trial& trial, std::size_t neighbours,
                                double reach);

Score score_of(const Examples& examples, const Trials& trials, std::size_t neighbours, double reach);

}  // namespace wattbench::mapping
