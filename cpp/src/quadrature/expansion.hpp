// Bumps as series of orthonormal polynomials. A Gaussian is a product over the inputs, so its
// coefficients are products of integrals in one input.
#pragma once

#include "basis/union.hpp"

namespace bayeschaos {

/// A rule in a law's standard variable that is fine enough for narrow Gaussians.
Rule fine_rule(const Law& law);

/// The orthogonal projection of a basis with bumps onto terms alone: its own, and those that hold
/// most of the bumps. The basis may have no combinations, and the inputs are taken as independent.
class Expansion {
 public:
  explicit Expansion(const Basis& given);

  const Basis& basis() const { return basis_; }
  /// (terms, columns) From coefficients in the given basis.
  Matrix operator()(const Matrix& coefficients) const;
  /// (terms, bumps) The coefficients of each bump.
  const Matrix& of_bumps() const { return of_bumps_; }

 private:
  Basis basis_;
  Matrix of_bumps_;
};

}  // namespace bayeschaos
