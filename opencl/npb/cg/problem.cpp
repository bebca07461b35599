#include "opencl/npb/cg/problem.hpp"

namespace wattbench::npb::cg {
namespace {

constexpr std::array<Problem, 5> problems{{
    {1400, 7, 15, 10, 8.5971775078648},
    {7000, 8, 15, 12, 10.362595087124},
    {14000, 11, 15, 20, 17.130235054029},
    {75000, 13, 75, 60, 22.712745482631},
    {150000, 15, 75, 110, 28.973605592845},
}};
constexpr double tolerance = 1e-10;

}  // namespace

double operations(Class size) {
  const Problem& problem = row_for(size, problems);
  const auto per_row = static_cast<double>(problem.entries_per_vector * (problem.entries_per_vector + 1));
  return 2 * problem.iterations * static_cast<double>(problem.order) *
         (3 + per_row + gradient_steps * (5 + per_row) + 3);
}

InverseIteration::InverseIteration(Class size) : problem(row_for(size, problems)) {}

std::vector<Check> InverseIteration::verify() { return {{"zeta", zeta(), problem.official_zeta, tolerance}}; }

}  // namespace wattbench::npb::cg
