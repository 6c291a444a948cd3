// The covariance that a spectrum implies between points, at a cost that does not depend on how
// many terms it has. Points are given as rows of a table of Factors.
#pragma once

#include "inference/spectrum.hpp"

namespace bayeschaos {

/// (rows of left, rows of right)
Matrix cross_covariance(const Spectrum& spectrum, const Matrix& left, const Matrix& right);
/// The lower triangle for the table with itself; the upper is left undefined.
void covariance(const Spectrum& spectrum, const Matrix& table, Matrix& out,
                const Execution& execution);
/// Its diagonal.
Vector prior_variance(const Spectrum& spectrum, const Matrix& table);
/// The gradient of sum(adjoint * covariance), for an adjoint that is zero above the diagonal.
SpectrumGradient covariance_gradient(const Spectrum& spectrum, const Matrix& table, Matrix& adjoint,
                                     const Execution& execution);

/// Atoms as the kernel sees them; see functionals/atoms.hpp. The constant term is left out.
struct AtomTables {
  const Matrix& left;
  const Matrix& right;
  const Matrix& constants;
};

/// Both triangles.
Matrix atom_covariance(const Spectrum& spectrum, const AtomTables& tables,
                       const Execution& execution);

struct AtomGradient {
  SpectrumGradient spectrum;
  Matrix by_left;  ///< In the left table times the spectrum's factors.
};

/// Of sum(adjoint * covariance), for a symmetric adjoint. Unless `whole`, half the work is saved,
/// and by_left is of no use.
AtomGradient atom_covariance_gradient(const Spectrum& spectrum, const AtomTables& tables,
                                      Matrix adjoint, bool whole, const Execution& execution);

}  // namespace bayeschaos
