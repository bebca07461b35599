#pragma once

#include <map>

#include "domain/results/results.hpp"

namespace wattbench {

/// A weighted sum of the watts of a campaign's conditions. Every row of a breakdown is one, so a row has a
/// value in each block, and its interval comes from the spread between blocks.
class WeightedSum {
 public:
  WeightedSum() = default;
  /// The row must outlive this object.
  explicit WeightedSum(const ProfileRow& row) : weights_{{&row, 1}} {}

  WeightedSum& operator+=(const WeightedSum& other);
  friend WeightedSum operator+(WeightedSum left, const WeightedSum& right) { return left += right; }
  friend WeightedSum operator-(WeightedSum left, const WeightedSum& right) { return left += right * -1; }
  WeightedSum operator*(double factor) const;

  /// Returns the same sum of the conditions' mean rises.
  [[nodiscard]] double rise_w() const;
  /// Returns the sum in each of the blocks of `among` that has all its conditions.
  [[nodiscard]] ByBlock in_blocks(const ByBlock& among) const;
  /// Returns the mean over those blocks, of which there must be one. A sum whose weights all cancel is zero
  /// by definition, and has no interval.
  [[nodiscard]] Mean mean(const ByBlock& among, const Results& results) const;

 private:
  std::map<const ProfileRow*, double> weights_;
};

}  // namespace wattbench
