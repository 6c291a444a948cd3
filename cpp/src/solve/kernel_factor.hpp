// The Cholesky factor of the observations' covariance, and the values solved against it.
#pragma once

#include <optional>

#include "bayeschaos/gaussian.hpp"

namespace bayeschaos {

class KernelFactor {
 public:
  KernelFactor(Matrix factor, Matrix values);

  /// `cross` is (new, old) and `corner` (new, new). Empty if no digits would be left.
  std::optional<KernelFactor> extended(Matrix cross, Matrix corner, const Matrix& values) const;

  Index size() const { return factor_.rows(); }
  const Matrix& factor() const { return factor_; }
  const Matrix& values() const { return values_; }
  const Matrix& weights() const { return weights_; }
  Matrix misfit() const;
  Dual dual() const;
  /// As in GaussianPosterior.
  std::vector<Matrix> precision_blocks(const std::vector<std::vector<Index>>& sets) const;
  /// For each row c of `cross`, c' inverse(K) c: the prior variance that the data remove.
  Vector explained(Matrix cross) const;
  /// Each row c becomes inverse(K) c.
  Matrix solve_rows(Matrix rows) const;

 private:
  Matrix factor_;
  Matrix values_;
  Matrix whitened_;  // (columns, M)
  Matrix weights_;
};

}  // namespace bayeschaos
