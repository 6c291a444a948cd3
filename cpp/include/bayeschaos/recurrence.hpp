// Orthonormal polynomials by their three-term recurrence, with p(0) = 1 and p(-1) = 0:
//
//   b[n] p(n + 1) = (t - a[n]) p(n) - b[n - 1] p(n - 1).
#pragma once

#include "bayeschaos/types.hpp"

namespace bayeschaos {

/// Nodes, rising, and weights that sum to 1.
struct Rule {
  Vector nodes;
  Vector weights;
};

struct Recurrence {
  Vector a;  ///< (degree) The diagonal of the Jacobi matrix.
  Vector b;  ///< (degree) Its off-diagonal.

  /// For the uniform law with mean 0 and variance 1.
  static Recurrence legendre(int degree);
  /// For the standard normal law.
  static Recurrence hermite(int degree);

  /// For the law with these atoms, below their number. The atoms should be standardised.
  static Recurrence of_atoms(const Rule& atoms, int degree);

  int degree() const { return static_cast<int>(a.size()); }
  /// Writes p(1) ... p(degree) at t, and their derivatives.
  void evaluate(double t, double* values, double* slopes) const;
  /// (points, degree + 1) Every polynomial, the constant too, at each t.
  Matrix table(const Vector& t) const;
  /// The Gauss rule of degree() nodes; the last entry of b is not used. Each weight is accurate
  /// relative to its own size.
  Rule gauss() const;
};

}  // namespace bayeschaos
