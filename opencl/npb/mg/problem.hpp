#pragma once

#include "opencl/npb/harness/benchmark.hpp"
#include "opencl/npb/harness/whole_numbers.hpp"

// MG: multigrid V-cycles for Poisson's equation. Level l is a periodic cube of side 2^l, with no ghost cells.
namespace wattbench::npb::mg {

/// For a point, and for each of its face, edge and corner neighbours.
using Weights = std::array<double, 4>;

constexpr Weights minus_a{8.0 / 3, 0, -1.0 / 6, -1.0 / 12};

constexpr std::size_t points_at(unsigned level) { return two_to_the(3 * level); }

struct Problem {
  unsigned top_level;
  int cycles;
  Weights smoother;
  double official_norm;
};

/// A point where the right-hand side v is not zero.
struct Charge {
  std::size_t point;
  double value;
};

std::vector<Charge> place_charges(const Problem& problem);

/// The order of the operations. Each level has a solution u and a residual r, and the top one has v.
class Multigrid : public Benchmark {
 public:
  void warm_up() final { step(0); }
  void reset() final;
  [[nodiscard]] int steps() const final { return problem.cycles; }
  void step(int index) final;
  std::vector<double> fingerprint() final { return {first_norm_, last_norm_}; }
  std::vector<Check> verify() final;

 protected:
  explicit Multigrid(Class size);

  /// u = 0
  virtual void clear(unsigned level) = 0;
  /// r = P r', from the level above
  virtual void restrict_to(unsigned level) = 0;
  /// u = Q u', from the level below. At the top it adds to u.
  virtual void prolong_to(unsigned level) = 0;
  /// r = r - A u. At the top, r = v - A u.
  virtual void update_residual(unsigned level) = 0;
  /// u = u + S r
  virtual void smooth(unsigned level) = 0;
  /// Of the top level's r.
  virtual double sum_of_squares() = 0;

  const Problem& problem;

 private:
  double residual_norm();

  double first_norm_ = 0;
  double last_norm_ = 0;
};

double operations(Class size);
std::unique_ptr<Benchmark> on_host(const Setup& setup);
std::unique_ptr<Benchmark> on_device(const Setup& setup, Session& session);

}  // namespace wattbench::npb::mg
