#pragma once

#include <cstdint>
#include <span>

#include "opencl/npb/harness/benchmark.hpp"

// FT solves diffusion in a periodic box, with one forward Fourier transform and an inverse one for each time.
namespace wattbench::npb::ft {

struct Complex {
  double re = 0;
  double im = 0;
};

constexpr std::size_t longest_line = 512;
constexpr std::size_t checksum_points = 1024;

struct Problem {
  std::size_t nx;
  std::size_t ny;
  std::size_t nz;
  /// There is one checksum for each time step.
  std::span<const Complex> official_checksums;

  [[nodiscard]] std::size_t points() const { return nx * ny * nz; }
  [[nodiscard]] std::size_t times() const { return official_checksums.size(); }
};

/// Filling these tables is part of the timed section. tables.cl declares the same layout.
struct Tables {
  static constexpr std::size_t most_times = 20;
  static constexpr std::size_t frequencies = longest_line / 2 + 1;

  /// Element k is exp(2 pi i k / longest_line).
  std::array<Complex, longest_line> roots;
  /// The decay factor of each frequency along one axis, at each time. A mode's decay is the product of three.
  std::array<std::array<double, frequencies>, most_times + 1> decay;
  /// Each index with its bits in reverse order.
  std::array<std::uint32_t, longest_line> reversed;
};

class Diffusion : public Benchmark {
 public:
  void warm_up() final;
  void reset() final { std::ranges::fill(checksums, Complex{}); }
  [[nodiscard]] int steps() const final { return static_cast<int>(problem.times()) + 1; }
  void step(int index) final;
  std::vector<double> fingerprint() final;
  std::vector<Check> verify() final;

 protected:
  explicit Diffusion(Class size);

  /// Draws the initial field, and keeps its transform.
  virtual void transform_forward() = 0;
  /// Applies the decay, transforms all the modes back, and sums the checksum's points. `checksums` need not
  /// hold the sums until the last time step ends.
  virtual void transform_back(std::size_t time) = 0;

  const Problem& problem;
  Tables tables{};
  std::vector<Complex> checksums;
};

double operations(Class size);
std::unique_ptr<Benchmark> on_host(const Setup& setup);
std::unique_ptr<Benchmark> on_device(const Setup& setup, Session& session);

}  // namespace wattbench::npb::ft
