// The product kernel between values and first derivatives, where points have many of those.
//
// For two points, let f[i] be as in the product kernel, p[i] and q[i] its derivatives at the first
// and at the second, and r[i] that at both. With rest[i] the product of 1 + f over the other
// inputs, less 1, and a[i] = main[i] + interaction * rest[i], the covariances are
//
//   slope i, value     p[i] a[i]
//   slope i, slope i   r[i] a[i]
//   slope i, slope j   p[i] / (1 + f[i])  *  interaction (1 + rest[j]) q[j]
//
// So an entry costs one product, however many inputs there are.
#pragma once

#include "basis/spectrum.hpp"
#include "rows/rows.hpp"

namespace bayeschaos {

/// `table` is (2 points, factors): the polynomials at the rows' points, and then their derivatives.
/// Only the lower triangle is filled.
void slope_covariance(const Spectrum& spectrum, const Rows& rows, const Matrix& table, Matrix& out);
/// Of sum(adjoint * that), for an adjoint that is zero above the diagonal.
SpectrumGradient slope_covariance_gradient(const Spectrum& spectrum, const Rows& rows,
                                           const Matrix& table, const Matrix& adjoint);

}  // namespace bayeschaos
