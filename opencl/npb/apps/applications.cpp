#include "opencl/npb/apps/applications.hpp"

#include <fmt/core.h>

#include "opencl/npb/apps/flow.hpp"
#include "opencl/npb/apps/solvers/solver.hpp"

namespace wattbench::npb {
namespace apps {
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

/// The official order of events, on any back end. LU differs in that its first residual comes before the
/// clock starts, and its last, with the norms, before the clock stops.
class Application final : public Benchmark {
 public:
  Application(Method method, const Problem& problem, std::unique_ptr<Solver> solver)
      : is_lu_(method == Method::lu), problem_(problem), solver_(std::move(solver)) {
    solver_->start_from(exact_state(problem_.grid));
    solver_->evaluate_residual();
    solver_->keep_residual_as_forcing();
    solver_->start_from(initial_state(problem_.grid));
  }

  /// One step. The last is the one that uses every kernel.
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

template <Method Chosen>
Definition definition(std::string_view name) {
  return {.name = name,
          .operations = [](Class size) { return operations_of(Chosen, size); },
          .on_host = [](const Setup& setup) -> std::unique_ptr<Benchmark> {
            const Problem problem = problem_of(Chosen, setup.size);
            return std::make_unique<Application>(Chosen, problem,
                                                 make_host_solver(Chosen, problem.grid, setup));
          },
          .on_device = [](const Setup& setup, Session& session) -> std::unique_ptr<Benchmark> {
            Problem problem = problem_of(Chosen, setup.size);
            if (Chosen != Method::lu && setup.variant == Variant::gpu) {
              problem.grid.layout = bricked;
            }
            return std::make_unique<Application>(Chosen, problem,
                                                 make_device_solver(Chosen, problem.grid, setup, session));
          }};
}

}  // namespace
}  // namespace apps

std::vector<Definition> applications() {
  using apps::Method;
  return {apps::definition<Method::bt>("bt"), apps::definition<Method::sp>("sp"),
          apps::definition<Method::lu>("lu")};
}

}  // namespace wattbench::npb
