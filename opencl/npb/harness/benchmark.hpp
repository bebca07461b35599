#pragma once

#include <array>
#include <memory>
#include <string_view>
#include <vector>

#include "opencl/npb/harness/check.hpp"
#include "opencl/npb/harness/tuning.hpp"
#include "opencl/npb/names.hpp"

namespace wattbench {
class Session;
}

namespace wattbench::npb {

/// One benchmark on one back end. Its constructor does the set-up and leaves the initial state. Then come
/// `warm_up`; once or more `reset`, every `step` and `fingerprint`; and last `verify`.
///
/// With OpenCL, `warm_up`, `reset` and `step` need only queue their work.
class Benchmark {
 public:
  virtual ~Benchmark() = default;

  /// The official untimed pass. It must launch every kernel, since drivers compile at the first launch.
  virtual void warm_up() = 0;
  /// Restores the initial state, as cheaply as it can. Not timed.
  virtual void reset() = 0;

  /// The official timed section is these steps in order. They are of about equal work, so that a load can be
  /// paced and stopped between them.
  [[nodiscard]] virtual int steps() const = 0;
  virtual void step(int index) = 0;

  /// A few cheap numbers that depend on the whole result. Every repeat must give the same, to 12 digits.
  virtual std::vector<double> fingerprint() = 0;
  /// The official verification of the last repeat. It may be costly, and may spoil the state.
  virtual std::vector<Check> verify() = 0;
};

struct Setup {
  Class size = Class::s;
  /// Never `automatic`.
  Variant variant = Variant::cpu;
  Tuning tuning;
};

/// A row in the table of benchmarks.
struct Definition {
  std::string_view name;
  /// The official count for one timed section.
  double (*operations)(Class size);
  /// For OpenMP, and on one thread for serial. The number of threads is already set.
  std::unique_ptr<Benchmark> (*on_host)(const Setup& setup);
  /// The session outlives the benchmark.
  std::unique_ptr<Benchmark> (*on_device)(const Setup& setup, Session& session);
  bool needs_fp64 = true;
};

/// Throws InputError for an unknown name.
Definition definition_of(std::string_view name);

/// A class's row, from a table in the order S, W, A, B, C.
template <typename Row>
constexpr const Row& row_for(Class size, const std::array<Row, 5>& table) {
  return table.at(static_cast<std::size_t>(size));
}

}  // namespace wattbench::npb
