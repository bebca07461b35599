#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "domain/training/training_set.hpp"

namespace wattbench {

/// The last step of feature selection whose result was kept.
enum class Selection : std::uint8_t { none, filter, wrapper };

constexpr auto names_of(Selection /*tag*/) { return std::array{"none", "filter", "wrapper"}; }

/// How fast the probability of being best falls with the expected cost, near the training rows and far off.
struct Sureness {
  double near_sharpness = 0;
  double far_sharpness = 0;
  /// The novelty at which the two sharpnesses have equal weight.
  double midpoint = 1;

  bool operator==(const Sureness&) const = default;
};

/// The fitted parameters. With the training rows, they are all that a ranking needs. Features are indices.
struct RankingModel {
  /// The features that are not constant.
  std::vector<std::size_t> varying;
  /// The features that the filter left, the most informative first.
  std::vector<std::size_t> filtered;
  /// The features that the wrapper chose from those, in the order in which it chose them.
  std::vector<std::size_t> wrapped;
  Selection kept = Selection::none;
  std::size_t neighbours = 1;
  /// The novelty at which the neighbours and the fixed order have equal weight.
  double reach = 1;
  Sureness sureness;

  [[nodiscard]] const std::vector<std::size_t>& features() const {
    if (kept == Selection::none) {
      return varying;
    }
    return kept == Selection::filter ? filtered : wrapped;
  }
  bool operator==(const RankingModel&) const = default;
};

}  // namespace wattbench
