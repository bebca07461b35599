#pragma once

#include <Eigen/Core>

namespace wattbench {

/// Minimises x'Gx - 2m'x, given the positive definite Gram matrix G and the moments m of a least-squares fit.
/// The first `signed_unknowns` may take either sign, and the others are at least zero. The search starts from
/// the unknowns that are not zero in `guess`, so the solution of a similar problem makes it quick.
Eigen::VectorXd solve_nonnegative(const Eigen::MatrixXd& gram, const Eigen::VectorXd& moments,
                                  const Eigen::VectorXd& guess, Eigen::Index signed_unknowns = 0);

}  // namespace wattbench
