#pragma once

#include <array>
#include <optional>
#include <vector>

#include "opencl/map/analysis/examples.hpp"
#include "opencl/map/analysis/score.hpp"

// Measures how well the whole of training does on rows that it never saw.
namespace wattbench::mapping {

/// With this many rows, each of the usual ten folds has one.
constexpr std::size_t least_rows = 10;
/// Rankings are grouped into bands by the stated probability that their first choice is the best.
constexpr std::array confidence_band_edges{0.0, 0.5, 0.7, 0.9, 1.0};

struct ConfidenceBand {
  std::size_t rankings = 0;
  double stated_sum = 0;
  std::size_t right = 0;
};

struct Validation {
  Score model;
  /// The score of the fixed order of the same training rows.
  Score fixed_order;
  std::array<ConfidenceBand, confidence_band_edges.size() - 1> bands;
  std::size_t fits = 0;
  /// The number of fits that kept a selection of features.
  std::size_t selections = 0;
  /// For each feature, the number of fits whose kept selection included it.
  std::vector<std::size_t> times_selected;

  /// Returns the mean stated probability that the first choice is the best.
  [[nodiscard]] double confidence() const;
};

struct ValidationPlan {
  std::size_t folds = 10;
  /// The folds and the split are drawn this many times.
  std::size_t shuffles = 1;
  std::uint64_t seed = 1;
};

/// Returns up to ten shuffles for few rows, where a single draw would be noisy.
std::size_t usual_shuffles(std::size_t rows);

/// These need at least `least_rows` rows, and at least one for each fold.
Validation validate_by_folds(const Examples& examples, const ValidationPlan& plan);
/// Trains on 70 % of the rows.
Validation validate_by_split(const Examples& examples, const ValidationPlan& plan);
/// Holds out whole programs, in up to 20 groups. Returns nothing if there is only one program.
std::optional<Validation> validate_by_programs(const Examples& examples, const ValidationPlan& plan);

}  // namespace wattbench::mapping
