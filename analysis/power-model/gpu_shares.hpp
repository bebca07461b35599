#pragma once

#include <deque>
#include <map>
#include <optional>

#include "base/text/time.hpp"

namespace wattbench {

/// What is known about one GPU during one interval.
struct GpuInterval {
  Seconds length{};
  /// The share of the time that the card was busy, and the watts of that work.
  double busy_share = 0;
  double work_w = 0;
  /// The share of the time that the driver credits to each process, by its id.
  std::map<int, double> busy_share_by_process;
};

/// Works out each process's share of one GPU's watts from a series of intervals.
///
/// NVIDIA's driver credits each fifth of a second to a single process, so one interval's figures are noisy
/// and the shares of time are smoothed. Time alone cannot tell cheap work from costly work. But if a process
/// had the card to itself at a steady power when another one joined it, the rise in power is the newcomer's.
class GpuShares {
 public:
  /// Returns shares that sum to one, or none if no process is known to be using the card.
  std::map<int, double> after(const GpuInterval& interval);

  /// Leaves out a process that has ended.
  void forget(int process);

 private:
  struct User {
    /// How long the process has been known, and how long only other processes have been credited.
    Seconds known{};
    Seconds silent{};
  };

  /// The steady watts of the last process that had the card to itself.
  struct Incumbent {
    int process = 0;
    double watts = 0;
    double busy_share = 0;
    /// The time for which the power has been unsteady with no other process in sight.
    Seconds unsteady{};
    /// The power at which the card settled once others had joined.
    std::optional<double> joint_w;
  };

  void remember(const GpuInterval& interval);
  [[nodiscard]] std::map<int, double> time_shares() const;
  [[nodiscard]] std::optional<double> steady_w() const;
  void review_incumbent(const std::map<int, double>& time_shares);

  std::deque<GpuInterval> recent_;
  std::map<int, User> users_;
  std::optional<Incumbent> incumbent_;
};

}  // namespace wattbench
