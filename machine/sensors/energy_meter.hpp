#pragma once

#include <filesystem>
#include <optional>
#include <utility>

#include "base/text/time.hpp"
#include "machine/sensors/kernel_file.hpp"

namespace wattbench {

/// Gives the mean power between two readings of a file that counts microjoules.
class EnergyMeter {
 public:
  /// Without a range, a count that falls has been reset.
  EnergyMeter(std::filesystem::path file, std::optional<double> range_uj)
      : file_(std::move(file)), range_uj_(range_uj) {}

  /// Reads the counter. There is no result the first time, or after a wait longer than `longest`, in which a
  /// suspend may have reset the count.
  std::optional<double> watts(Nanoseconds longest) {
    const auto count_uj = file_.number();
    const Instant now = BootClock::now();
    const auto previous_uj = std::exchange(count_uj_, count_uj);
    const Nanoseconds elapsed = now - std::exchange(looked_, now);
    if (!count_uj || !previous_uj || elapsed > longest || (count_uj < previous_uj && !range_uj_)) {
      return std::nullopt;
    }
    const double used_uj = *count_uj - *previous_uj + (count_uj < previous_uj ? *range_uj_ : 0);
    const double watts = used_uj * 1e-6 / to_seconds(elapsed);
    // A count that was reset looks like one that has wrapped, after an impossible burst.
    constexpr double most_w = 100'000;
    return watts >= 0 && watts < most_w ? std::optional(watts) : std::nullopt;
  }

  /// Whether the count has changed since `watts` last read it.
  [[nodiscard]] bool has_moved() { return file_.number() != count_uj_; }

 private:
  KernelFile file_;
  std::optional<double> range_uj_;
  std::optional<double> count_uj_;
  Instant looked_;
};

}  // namespace wattbench
