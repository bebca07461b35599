#pragma once

#include "opencl/npb/harness/benchmark.hpp"

// CG estimates an eigenvalue of a random sparse matrix by inverse iteration, solving by conjugate gradients.
namespace wattbench::npb::cg {

constexpr int gradient_steps = 25;

struct Problem {
  std::size_t order;
  /// The number of entries in each of the sparse vectors whose outer products form the matrix.
  std::size_t entries_per_vector;
  int iterations;
  double shift;
  double official_zeta;
};

struct Entry {
  std::size_t index;
  double value;
};

/// The official matrix: a weighted sum of outer products of random sparse vectors, with a shifted diagonal.
class MatrixRows {
 public:
  explicit MatrixRows(const Problem& problem);

  /// Returns the row's entries, sorted by column.
  [[nodiscard]] std::vector<Entry> row(std::size_t index) const;

 private:
  double diagonal_;
  std::vector<std::vector<Entry>> vectors_;
  /// For each row, the vectors that have an entry there, and that entry times the vector's weight.
  std::vector<std::vector<Entry>> contributions_;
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

  /// The result of the last iteration. The residual must be computed, but is not verified.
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
