#pragma once

#include <algorithm>
#include <cstddef>
#include <span>

#include "base/text/time.hpp"

namespace wattbench {

/// How many neighbouring intervals on each side `cadence_at` looks at.
constexpr std::size_t cadence_reach = 3;

/// A log's pace around one of its intervals. It is the longest time that each of three intervals in a row
/// lasted, among the rows that hold or adjoin that interval. A logger may slow down for a while, and that is
/// no hole.
inline Nanoseconds cadence_at(std::span<const Nanoseconds> intervals, std::size_t index) {
  Nanoseconds cadence{};
  for (std::size_t first = index - std::min(index, cadence_reach);
       first <= index + 1 && first + cadence_reach <= intervals.size(); ++first) {
    cadence = std::max(cadence, std::ranges::min(intervals.subspan(first, cadence_reach)));
  }
  return cadence;
}

}  // namespace wattbench
