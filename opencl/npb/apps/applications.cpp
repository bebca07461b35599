#include <fmt/core.h>

#include "opencl/npb/apps/solvers/solver.hpp"

namespace wattbench::npb::apps {
namespace {

constexpr double official_tolerance = 1e-8;

void add_checks(std::vector<Check>& checks, std::string_view name, const Components& values,
                const Components& official) {
  for (std::size_t component = 0; component < components; ++component) {
    checks.push_back({.name = fmt::format("{} norm {}", name, component + 1),
                      .value = values[component],
                      .official = official[component],
                      .tolerance = official_tolerance});
  }
}

/// Runs a solver in the official order. LU differs from BT and SP: its first residual is not timed, and its
/// last residual and norms are.
class Application final : public Benchmark {
 public:
  Application(Method method, const Problem& problem, std::unique_ptr<Solver> solver)
      : is_lu_(method == Method::lu), problem_(problem), solver_(std::move(solver)) {
    solver_->start_from(exact_state(problem_.grid));
    solver_->evaluate_residual();
    solver_->keep_residual_as_forcing();
    solver_->start_from(initial_state(problem_.grid));
  }

  /// Runs the last step, since that is the one that uses every kernel.
  void warm_up() override {
    reset();
    step(steps() - 1);
    fingerprint();
  }

  void reset() override {
    solver_->reset();
    timed_norms_ = {};
    if (is_lu_) {
      solver_->evaluate_residual();
    }
  }

  [[nodiscard]] int steps() const override { return problem_.steps; }

  void step(int index) override {
    solver_->step();
    if (is_lu_ && index == steps() - 1) {
      timed_norms_ = solver_->residual_norms();
    }
  }

  std::vector<double> fingerprint() override {
    const Components norms = final_residual_norms();
    return {norms.begin(), norms.end()};
  }

  std::vector<Check> verify() override {
    std::vector<Check> checks;
    add_checks(checks, "residual", final_residual_norms(), problem_.residual_norms);
    const Field state = solver_->state();
    add_checks(checks, "error", error_norms(problem_.grid, state), problem_.error_norms);
    if (is_lu_) {
      checks.push_back({.name = "surface integral",
                        .value = surface_integral(problem_.grid, state),
                        .official = problem_.surface_integral,
                        .tolerance = official_tolerance});
    }
    return checks;
  }

 private:
  Components final_residual_norms() {
    if (is_lu_) {
      return timed_norms_;
    }
    solver_->evaluate_residual();
    return solver_->residual_norms();
  }

  bool is_lu_;
  Problem problem_;
  std::unique_ptr<Solver> solver_;
  Components timed_norms_{};
};

}  // namespace

std::unique_ptr<Benchmark> on_host(Method method, const Setup& setup) {
  const Problem problem = problem_of(method, setup.size);
  return std::make_unique<Application>(method, problem, make_host_solver(method, problem.grid, setup));
}

std::unique_ptr<Benchmark> on_device(Method method, const Setup& setup, Session& session) {
  Problem problem = problem_of(method, setup.size);
  if (method != Method::lu && setup.variant == Variant::gpu) {
    problem.grid.layout = bricked;
  }
  return std::make_unique<Application>(method, problem,
                                       make_device_solver(method, problem.grid, setup, session));
}

}  // namespace wattbench::npb::apps
