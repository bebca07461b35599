#include "analysis/power-model/nonnegative.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <vector>

namespace wattbench {
namespace {

/// Solves for the free unknowns, with the others at zero.
Eigen::VectorXd solve_for_free(const Eigen::MatrixXd& gram, const Eigen::VectorXd& moments,
                               const std::vector<Eigen::Index>& free) {
  Eigen::VectorXd unknowns = Eigen::VectorXd::Zero(moments.size());
  const Eigen::LLT<Eigen::MatrixXd> factors(gram(free, free));
  const Eigen::VectorXd free_moments = moments(free);
  const Eigen::VectorXd solution = factors.solve(free_moments);
  unknowns(free) = solution;
  return unknowns;
}

}  // namespace

// This is block principal pivoting (Judice and Pires, 1994). Each round frees or fixes all the unknowns that
// break a condition of optimality. If that stops making progress, only one changes at a time, which must end.
Eigen::VectorXd solve_nonnegative(const Eigen::MatrixXd& gram, const Eigen::VectorXd& moments,
                                  const Eigen::VectorXd& guess, Eigen::Index signed_unknowns) {
  constexpr int rounds_without_progress = 3;
  const Eigen::Index size = moments.size();
  const double least_gradient = 1e-11 * moments.lpNorm<Eigen::Infinity>();
  std::vector<Eigen::Index> free;
  for (Eigen::Index index = 0; index < size; ++index) {
    if (index < signed_unknowns || guess[index] != 0) {
      free.push_back(index);
    }
  }
  Eigen::VectorXd unknowns;
  auto fewest_wrong = static_cast<std::size_t>(size) + 1;
  int rounds_left = rounds_without_progress;
  // Rounding errors could keep one unknown going in and out, so the rounds are limited.
  for (Eigen::Index round = 0; round <= 20 * size; ++round) {
    unknowns = solve_for_free(gram, moments, free);
    const Eigen::VectorXd descent = moments - gram * unknowns;
    std::vector<Eigen::Index> wrong;
    for (Eigen::Index index = signed_unknowns; index < size; ++index) {
      if (unknowns[index] < 0 || (unknowns[index] == 0 && descent[index] > least_gradient)) {
        wrong.push_back(index);
      }
    }
    if (wrong.empty()) {
      break;
    }
    if (wrong.size() < fewest_wrong) {
      fewest_wrong = wrong.size();
      rounds_left = rounds_without_progress;
    } else if (--rounds_left < 0) {
      wrong = {wrong.back()};
    }
    std::vector<Eigen::Index> next;
    std::ranges::set_symmetric_difference(free, wrong, std::back_inserter(next));
    free = std::move(next);
  }
  unknowns.tail(size - signed_unknowns) = unknowns.tail(size - signed_unknowns).cwiseMax(0);
  return unknowns;
}

}  // namespace wattbench
