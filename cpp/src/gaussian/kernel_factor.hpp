// The Cholesky factor of the observations' covariance, and the values solved against it.
#pragma once

#include <optional>

#include "bayeschaos/gaussian.hpp"

namespace bayeschaos {

/// The share of its own size that is added to a covariance's diagonal, to stay clear of the
/// rounding errors in a matrix of this many rows.
double rounding_floor(Index rows);

/// The factor of a semi-definite matrix given by its lower triangle, after adding `jitter` to the
/// diagonal, or the least power of ten times it that succeeds. Throws NumericalError if none does.
Matrix jittered_cholesky(const Matrix& covariance, Vector jitter);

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
