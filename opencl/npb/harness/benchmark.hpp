#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "opencl/npb/harness/tuning.hpp"
#include "opencl/npb/names.hpp"

namespace wattbench {
class Session;
}

namespace wattbench::npb {

constexpr std::size_t divide_up(std::size_t count, std::size_t part) { return (count + part - 1) / part; }
constexpr std::size_t round_up(std::size_t count, std::size_t part) { return divide_up(count, part) * part; }
constexpr std::size_t two_to_the(unsigned power) { return std::size_t{1} << power; }

/// Narrows a count to the type of a kernel's `uint` argument.
constexpr std::uint32_t as_uint(std::size_t count) { return static_cast<std::uint32_t>(count); }

/// A computed value and the official value that it must match.
struct Check {
  std::string name;
  double value = 0;
  double official = 0;
  /// The relative tolerance. Zero demands the exact value.
  double tolerance = 0;
  /// For the real or imaginary part of a complex number, this is the error of the whole number.
  std::optional<double> joint_error;

  [[nodiscard]] double error() const {
    return joint_error.value_or(std::abs(value - official) / (official == 0 ? 1 : std::abs(official)));
  }
  /// A NaN does not pass.
  [[nodiscard]] bool passes() const { return error() <= tolerance; }
};

inline bool all_pass(const std::vector<Check>& checks) {
  return !checks.empty() && std::ranges::all_of(checks, &Check::passes);
}

/// One benchmark on one back end. The constructor sets up the initial state. The caller then calls `warm_up`,
/// repeats the sequence of `reset`, all the steps and `fingerprint`, and finally calls `verify`.
///
/// With OpenCL, `warm_up`, `reset` and `step` may return once they have enqueued their work.
class Benchmark {
 public:
  virtual ~Benchmark() = default;

  /// Runs the official untimed pass. It must launch every kernel, since drivers compile at the first launch.
  virtual void warm_up() = 0;
  /// Restores the initial state as cheaply as possible. This is not timed.
  virtual void reset() = 0;

  /// The official timed section consists of these steps. They take about equally long, so that a load can be
  /// paced and stopped between them.
  [[nodiscard]] virtual int steps() const = 0;
  virtual void step(int index) = 0;
  void run_all_steps() {
    for (int index = 0; index < steps(); ++index) {
      step(index);
    }
  }

  /// Returns a few cheap numbers that depend on the whole result. Every repeat must match them to 12 digits.
  virtual std::vector<double> fingerprint() = 0;
  /// Runs the official verification of the last repeat. It may be slow, and may destroy the state.
  virtual std::vector<Check> verify() = 0;
};

struct Setup {
  Class size = Class::s;
  /// The variant is never `automatic` here.
  Variant variant = Variant::cpu;
  Tuning tuning;
};

/// Returns the row for a class, from a table in the order S, W, A, B, C.
template <typename Row>
constexpr const Row& row_for(Class size, const std::array<Row, 5>& table) {
  return table.at(static_cast<std::size_t>(size));
}

}  // namespace wattbench::npb
