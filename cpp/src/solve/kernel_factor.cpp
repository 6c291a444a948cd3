#include "solve/kernel_factor.hpp"

#include <algorithm>
#include <utility>

#include "support/dense.hpp"

namespace bayeschaos {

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

std::vector<Matrix> KernelFactor::precision_blocks(
    const std::vector<std::vector<Index>>& sets) const {
  Matrix root;
  dense::inverse_root(factor_, root);
  std::vector<Matrix> blocks;
  for (const std::vector<Index>& set : sets) {
    const Matrix rows = root(set, Eigen::indexing::all);
    blocks.push_back(dense::product(rows, rows.transpose()));
  }
  return blocks;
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
