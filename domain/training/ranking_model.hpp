#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "domain/training/training_set.hpp"

namespace wattbench {

/// The last step of feature selection whose outcome was kept.
enum class Selection : std::uint8_t { none, filter, wrapper };

constexpr auto names_of(Selection /*tag*/) { return std::array{"none", "filter", "wrapper"}; }

/// How fast the chance of being best falls with a processor's expected cost, near training rows and far off.
struct Sureness {
  double near_sharpness = 0;
  double far_sharpness = 0;
  /// The novelty at which the two count alike.
  double midpoint = 1;

  bool operator==(const Sureness&) const = default;
};

/// What training settles. With the training rows, it is all that a ranking needs. Features go by their
/// places.
struct RankingModel {
  /// Those that are not constant.
  std::vector<std::size_t> varying;
  /// What the filter left, the most informative first.
  std::vector<std::size_t> filtered;
  /// What the wrapper took from those, in its order.
  std::vector<std::size_t> wrapped;
  Selection kept = Selection::none;
  std::size_t neighbours = 1;
  /// The novelty at which the neighbours and the fixed order count alike.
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
