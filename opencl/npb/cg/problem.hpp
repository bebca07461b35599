#pragma once

#include "opencl/npb/harness/benchmark.hpp"

// CG: an eigenvalue of a random sparse matrix by inverse iteration, each solve being conjugate gradients.
namespace wattbench::npb::cg {

constexpr int gradient_steps = 25;

struct Problem {
  std::size_t order;
  /// Drawn for each of the sparse vectors whose outer products make the matrix.
  std::size_t entries_per_vector;
  int iterations;
  double shift;
  double official_zeta;
};

class InverseIteration : public Benchmark {
 public:
  void warm_up() final {
    reset();
    step(0);
  }
  [[nodiscard]] int steps() const final { return problem.iterations; }
  std::vector<double> fingerprint() final { return {zeta()}; }
  std::vector<Check> verify() final;

 protected:
  explicit InverseIteration(Class size);

  /// What the last iteration found. The residual is part of the work, but of no check.
  struct Outcome {
    double x_dot_z = 0;
    double residual_norm = 0;
  };

  const Problem& problem;
  Outcome outcome;

 private:
  [[nodiscard]] double zeta() const { return problem.shift + 1 / outcome.x_dot_z; }
};

double operations(Class size);
std::unique_ptr<Benchmark> on_host(const Setup& setup);
std::unique_ptr<Benchmark> on_device(const Setup& setup, Session& session);

}  // namespace wattbench::npb::cg
