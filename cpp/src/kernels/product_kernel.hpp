// The covariance that a spectrum implies between points, at a cost that does not depend on how
// many terms it has. Points are given as rows of a table of Factors.
#pragma once

#include "basis/spectrum.hpp"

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

/// Summands as the kernel sees them; see rows/summands.hpp.
struct SummandTables {
  const Matrix& left;
  const Matrix& right;
  const Matrix& constants;
};

/// Both triangles.
Matrix summand_covariance(const Spectrum& spectrum, const SummandTables& tables,
                          const Execution& execution);

/// (points, summands) Between values at points and summands.
Matrix summand_cross_covariance(const Spectrum& spectrum, const Matrix& points,
                                const Matrix& summands, const Matrix& constants);

struct SummandGradient {
  SpectrumGradient spectrum;
  Matrix by_left;  ///< In the left table times the spectrum's factors.
};

/// Of sum(adjoint * covariance), for a symmetric adjoint. Unless `whole`, half the work is saved,
/// and by_left is of no use.
SummandGradient summand_covariance_gradient(const Spectrum& spectrum, const SummandTables& tables,
                                            Matrix adjoint, bool whole, const Execution& execution);

}  // namespace bayeschaos
