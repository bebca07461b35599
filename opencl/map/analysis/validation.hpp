#pragma once

#include <array>
#include <optional>
#include <vector>

#include "opencl/map/analysis/examples.hpp"
#include "opencl/map/analysis/score.hpp"

// How well the whole of training does on rows that it never saw.
namespace wattbench::mapping {

/// A fold then has a row.
constexpr std::size_t least_rows = 10;
/// Of the stated chance that the first choice is best.
constexpr std::array sureness_band_edges{0.0, 0.5, 0.7, 0.9, 1.0};

struct SurenessBand {
  std::size_t rankings = 0;
  double stated_sum = 0;
  std::size_t right = 0;
};

struct Validation {
  Score model;
  /// Of the same training parts.
  Score fixed_order;
  std::array<SurenessBand, sureness_band_edges.size() - 1> bands;
  std::size_t fits = 0;
  /// The fits that kept a selection.
  std::size_t selections = 0;
  /// For each feature, the fits that kept a selection with it.
  std::vector<std::size_t> times_selected;

  /// The mean stated chance.
  [[nodiscard]] double sureness() const;
};

struct ValidationPlan {
  std::size_t folds = 10;
  /// The folds and the split are drawn this many times.
  std::size_t shuffles = 1;
  std::uint64_t seed = 1;
};

/// Up to ten where rows are few, and the luck of one draw would show.
std::size_t usual_shuffles(std::size_t rows);

/// These need `least_rows`, and as many as there are folds.
Validation validate_by_folds(const Examples& examples, const ValidationPlan& plan);
/// Trains on 70 % of the rows.
Validation validate_by_split(const Examples& examples, const ValidationPlan& plan);
/// Holds out each program in turn or, past 20, a twentieth of them. Nothing if there is only one.
std::optional<Validation> validate_by_programs(const Examples& examples, const ValidationPlan& plan);

}  // namespace wattbench::mapping
