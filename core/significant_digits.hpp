#pragma once

#include <algorithm>
#include <cmath>

namespace wattbench {

/// The decimals that show a number of this size to that many significant digits. None for zero, and at most
/// nine.
inline int decimals_for(double size, int digits) {
  return size == 0 ? 0
                   : std::clamp(digits - 1 - static_cast<int>(std::floor(std::log10(std::abs(size)))), 0, 9);
}

}  // namespace wattbench
