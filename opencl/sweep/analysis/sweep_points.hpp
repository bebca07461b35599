#pragma once

#include <span>

#include "domain/results/results.hpp"

// A sweep's tasks, arranged by kernel and size. They point into the results that they came from.
namespace wattbench::sweep {

/// One that has a time.
struct SweepPoint {
  const TaskRow* row = nullptr;
  std::uint64_t global = 0;
  std::string configuration;
  std::string series;
  std::string processor;
  bool is_gpu = false;
  double cores = 1;
  std::optional<double> work_groups;
  Mean seconds;
  /// Without transfers.
  Mean kernel_seconds;
  std::optional<Mean> watts;
  std::optional<Mean> joules;
  /// False if there is a meter, and it misses the processor that did the work.
  bool is_covered = true;
};

using Points = std::vector<const SweepPoint*>;
using TimeOf = Mean SweepPoint::*;

struct SweepSize {
  std::uint64_t global = 0;
  std::string problem;
  /// The failed ones too.
  std::vector<const TaskRow*> rows;
  std::vector<SweepPoint> points;

  template <typename Test>
  [[nodiscard]] Points where(Test holds) const {
    Points chosen;
    for (const SweepPoint& point : points) {
      if (holds(point)) {
        chosen.push_back(&point);
      }
    }
    return chosen;
  }
  [[nodiscard]] Points all() const {
    return where([](const SweepPoint& /*point*/) { return true; });
  }
  /// "global size 64 (matrices of 512 x 512)"
  [[nodiscard]] std::string text() const;
};

struct KernelSweep {
  std::string kernel;
  /// From the smallest.
  std::vector<SweepSize> sizes;

  /// The values that its points have for one of their names, as they first come.
  [[nodiscard]] std::vector<std::string> distinct(std::string SweepPoint::* name) const;
};

std::vector<KernelSweep> kernels_of(const Results& results);

std::optional<double> value_of(const TaskRow& row, std::string_view figure_name);

/// Null if there is none.
const SweepPoint* quickest(const Points& points, TimeOf time);

/// Single runs must differ by this factor to count as different.
constexpr double single_run_factor = 1.2;

/// Their intervals do not overlap or, where they have none, they differ by that factor.
bool is_clearly_less(const Mean& left, const Mean& right);

/// Three digits and a prefix: "12.3 us".
std::string amount_text(double value, std::string_view unit);
/// With its interval: "12.3 us (11.9 to 12.7)".
std::string amount_text(const Mean& mean, std::string_view unit);

}  // namespace wattbench::sweep
