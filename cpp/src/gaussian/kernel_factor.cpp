#include "gaussian/kernel_factor.hpp"

#include <algorithm>
#include <utility>

#include "support/dense.hpp"

namespace bayeschaos {

double rounding_floor(Index rows) { return 2e-15 * static_cast<double>(std::max<Index>(rows, 25)); }

Matrix jittered_cholesky(const Matrix& covariance, Vector jitter) {
  for (int attempt = 0; attempt < 8; ++attempt, jitter *= 10) {
    Matrix factor = covariance;
    factor.diagonal() += jitter;
    if (dense::cholesky(factor)) return factor;
  }
  throw NumericalError("the runs' covariance cannot be factored; a prior or an input is extreme");
}

KernelFactor::KernelFactor(Matrix factor, Matrix values)
    : factor_(std::move(factor)), values_(std::move(values)), whitened_(values_.transpose()) {
  dense::forward_solve_rows(whitened_, factor_);
  Matrix rows = whitened_;
  dense::back_solve_rows(rows, factor_);
  weights_ = rows.transpose();
}

std::optional<KernelFactor> KernelFactor::extended(Matrix cross, Matrix corner,
                                                   const Matrix& values) const {
  dense::forward_solve_rows(cross, factor_);
  dense::add_gram(corner, -1, cross);
  if (!dense::cholesky(corner)) return std::nullopt;
  const Index more = corner.rows();
  Matrix factor(size() + more, size() + more);
  factor << factor_, Matrix::Zero(size(), more), cross, corner;
  return KernelFactor(std::move(factor), dense::stacked(values_, values));
}

Matrix KernelFactor::misfit() const { return dense::product(whitened_, whitened_.transpose()); }

Dual KernelFactor::dual() const {
  Matrix root;
  dense::inverse_root(factor_, root);
  return {weights_, dense::row_squares(root)};
}

Vector KernelFactor::explained(Matrix cross) const {
  dense::forward_solve_rows(cross, factor_);
  return dense::row_squares(cross);
}

Matrix KernelFactor::solve_rows(Matrix rows) const {
  dense::forward_solve_rows(rows, factor_);
  dense::back_solve_rows(rows, factor_);
  return rows;
}

}  // namespace bayeschaos
